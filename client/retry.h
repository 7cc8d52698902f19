#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "client/client.h"
#include "core/base/status.h"

// Calls that outlast a restart of the server.
namespace som::client {

// `given`, or a new random one if that is empty.
std::string RequestIdOr(const std::string& given);

// Makes `call` again for as long as it loses its connection and the server comes back in time.
// `call` sets `reached` once it is through to the server, which starts that time anew.
absl::Status RideOut(const Client& client, absl::FunctionRef<absl::Status(bool& reached)> call);

// The same for an upload under a request id, but a server that was never reached is an error at
// once. It sends the rows a few times if they are `repeatable`. Last, it only asks whether a try
// got through, with rows that are not `whole` and that nothing may follow.
absl::Status RetryUpload(const Client& client, const Source& rows, bool repeatable,
                         absl::FunctionRef<absl::Status(const Source&, bool whole)> upload);

template <typename Reply, typename Upload>
absl::StatusOr<Reply> RetryUpload(const Client& client, const Source& rows, bool repeatable,
                                  const Upload& upload) {
  absl::StatusOr<Reply> reply;
  SOM_RETURN_IF_ERROR(RetryUpload(client, rows, repeatable, [&](const Source& sent, bool whole) {
    return (reply = upload(sent, whole)).status();
  }));
  return reply;
}

}  // namespace som::client
