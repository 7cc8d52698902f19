#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/credentials.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace som::client {

// To a named server. Every call on it carries the token. It connects when it is first used.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           Credentials credentials);

std::shared_ptr<grpc::Channel> OpenPrivateChannel(const std::string& address);

}  // namespace som::client
