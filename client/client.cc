#include "client/client.h"

#include "client/calls.h"
#include "client/private_server.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "proto/runtime.h"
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
  if (address.empty()) address = EnvironmentOr("SOM_SERVER", "");
  std::unique_ptr<PrivateServer> private_server;
  std::string location = address;
  if (address.empty()) {
    SOM_ASSIGN_OR_RETURN(const std::filesystem::path home, DefaultHome());
    SOM_ASSIGN_OR_RETURN(private_server, PrivateServer::Claim(home));
    address = private_server->address();
    location = private_server->folder();
  }
  v1::KeepGrpcStarted();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // Or http_proxy would capture loopback too.
  // A descriptor's number may come to mean another private server, so connections are not shared.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return Client(std::make_shared<Connection>(
      std::move(location), std::move(private_server),
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments)));
}

const std::string& Client::location() const { return connection_->location; }

const std::shared_ptr<grpc::Channel>& Client::channel() const { return connection_->channel; }

absl::StatusOr<v1::ServerStatus> Client::GetStatus() const {
  using Server = v1::StatusService::Stub;
  return Call(Server(channel()), &Server::GetStatus, google::protobuf::Empty());
}

}  // namespace som::client
