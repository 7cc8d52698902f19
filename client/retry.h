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
// once. If the rows are not `repeatable`, it only asks whether the first try got through.
absl::Status RetryUpload(const Client& client, const Source& rows, bool repeatable,
                         absl::FunctionRef<absl::Status(const Source&)> upload);

template <typename Reply, typename Upload>
absl::StatusOr<Reply> RetryUpload(const Client& client, const Source& rows, bool repeatable,
                                  const Upload& upload) {
  absl::StatusOr<Reply> reply;
  SOM_RETURN_IF_ERROR(RetryUpload(client, rows, repeatable, [&](const Source& sent) {
    return (reply = upload(sent)).status();
  }));
  return reply;
}

}  // namespace som::client
