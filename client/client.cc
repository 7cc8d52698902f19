#include "client/client.h"

#include "client/calls.h"
#include "client/channel.h"
#include "client/private_server.h"
#include "grpcpp/channel.h"
#include "som/v1/status_service.grpc.pb.h"

namespace som::client {

struct Client::Connection {
  Connection(std::string where, std::unique_ptr<PrivateServer> claim,
             std::shared_ptr<grpc::Channel> opened)
      : location(std::move(where)), private_server(std::move(claim)), channel(std::move(opened)) {}

  std::string location;
  std::unique_ptr<PrivateServer> private_server;
  std::shared_ptr<grpc::Channel> channel;
};

absl::StatusOr<Client> Client::Connect(std::string address) {
  return Connect(std::move(address), {});
}

absl::StatusOr<Client> Client::Connect(std::string address, Credentials credentials) {
  if (address.empty()) address = EnvironmentOr("SOM_SERVER", "");
  if (!address.empty()) {
    SOM_ASSIGN_OR_RETURN(auto channel, OpenChannel(address, std::move(credentials)));
    return Client(std::make_shared<Connection>(std::move(address), nullptr, std::move(channel)));
  }
  SOM_ASSIGN_OR_RETURN(const std::filesystem::path home, DefaultHome());
  SOM_ASSIGN_OR_RETURN(std::unique_ptr<PrivateServer> server, PrivateServer::Claim(home));
  std::string location = server->folder();
  auto channel = OpenPrivateChannel(server->address());
  return Client(
      std::make_shared<Connection>(std::move(location), std::move(server), std::move(channel)));
}

absl::Status Client::Reconnect(std::chrono::milliseconds patience) const {
  if (const auto& server = connection_->private_server) {
    SOM_RETURN_IF_ERROR(PrivateServer::Claim(server->folder().parent_path()).status());
  }
  if (channel()->WaitForConnected(std::chrono::system_clock::now() + patience)) {
    return absl::OkStatus();
  }
  return absl::UnavailableError("the server has not come back");
}

const std::string& Client::location() const { return connection_->location; }

const std::shared_ptr<grpc::Channel>& Client::channel() const { return connection_->channel; }

absl::StatusOr<v1::ServerStatus> Client::GetStatus() const {
  using Server = v1::StatusService::Stub;
  return Call(Server(channel()), &Server::GetStatus, google::protobuf::Empty());
}

}  // namespace som::client
