#include "client/channel.h"

#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "client/private_server.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/support/client_interceptor.h"
#include "proto/address.h"
#include "proto/runtime.h"
#include "proto/secrets.h"

namespace som::client {
namespace {

namespace hooks = grpc::experimental;

constexpr int kPingIntervalMs = 30'000;
constexpr int kPingWaitMs = 20'000;

// gRPC's own call credentials refuse a channel in clear text, even on loopback.
class AddsToken final : public hooks::ClientInterceptorFactoryInterface {
 public:
  explicit AddsToken(const std::string& token) : header_(kTokenPrefix + token) {}

  hooks::Interceptor* CreateClientInterceptor(hooks::ClientRpcInfo*) override {
    return new ToCall(header_);
  }

 private:
  struct ToCall final : hooks::Interceptor {
    explicit ToCall(std::string value) : header(std::move(value)) {}
    void Intercept(hooks::InterceptorBatchMethods* batch) override {
      if (batch->QueryInterceptionHookPoint(
              hooks::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
        batch->GetSendInitialMetadata()->emplace(kTokenHeader, header);
      }
      batch->Proceed();
    }
    std::string header;
  };

  std::string header_;
};

absl::Status ReadSwitch(const char* variable, bool& on) {
  if (on || absl::SimpleAtob(EnvironmentOr(variable, "0"), &on)) return absl::OkStatus();
  return Invalid("%s must be 1 or 0", variable);
}

absl::Status FillFromEnvironment(Credentials& given) {
  const auto fill = [](std::string& value, const char* variable) {
    if (value.empty()) value = EnvironmentOr(variable, "");
  };
  if (given.token_file.empty()) fill(given.token, "SOM_TOKEN");
  fill(given.token_file, "SOM_TOKEN_FILE");
  fill(given.tls_ca, "SOM_TLS_CA");
  fill(given.tls_cert, "SOM_TLS_CERT");
  fill(given.tls_key, "SOM_TLS_KEY");
  fill(given.tls_name, "SOM_TLS_NAME");
  SOM_RETURN_IF_ERROR(ReadSwitch("SOM_TLS", given.tls));
  given.tls |= !(given.tls_ca + given.tls_cert + given.tls_key + given.tls_name).empty();
  return ReadSwitch("SOM_INSECURE", given.insecure);
}

// Empty if there is none.
absl::StatusOr<std::string> FindToken(const Credentials& given) {
  std::string token = given.token;
  absl::StripAsciiWhitespace(&token);
  if (token.empty() && !given.token_file.empty()) {
    SOM_ASSIGN_OR_RETURN(const std::vector<TokenLine> lines, ReadTokenFile(given.token_file));
    token = lines[0].words[0];
  }
  if (token.empty() || IsPrintableWord(token)) return token;
  return Invalid("a token is one word of printable ASCII characters");
}

// Empty without a path.
absl::StatusOr<std::string> ReadPem(const std::string& what, const std::string& path,
                                    const char* label) {
  if (path.empty()) return "";
  SOM_ASSIGN_OR_RETURN(std::string text, ReadSecretFile(what, path));
  if (text.find(label + std::string("-----")) != std::string::npos) return text;
  return Invalid("%s %s holds no PEM %s", what, path, absl::AsciiStrToLower(label));
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> LoadTls(const Credentials& given) {
  if (!given.tls) return grpc::InsecureChannelCredentials();
  if (given.tls_cert.empty() != given.tls_key.empty()) {
    return Invalid("mutual TLS needs both --tls-cert and --tls-key");
  }
  grpc::SslCredentialsOptions tls;
  SOM_ASSIGN_OR_RETURN(tls.pem_root_certs, ReadPem("the authority", given.tls_ca, "CERTIFICATE"));
  SOM_ASSIGN_OR_RETURN(tls.pem_cert_chain,
                       ReadPem("the certificate", given.tls_cert, "CERTIFICATE"));
  SOM_ASSIGN_OR_RETURN(tls.pem_private_key, ReadPem("the key", given.tls_key, "PRIVATE KEY"));
  return grpc::SslCredentials(tls);
}

grpc::ChannelArguments CommonArguments() {
  v1::KeepGrpcStarted();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // Or http_proxy would capture loopback too.
  // A descriptor's number may come to mean another private server, so connections are not shared.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A server that restarts is back within seconds.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  return arguments;
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           Credentials credentials) {
  SOM_RETURN_IF_ERROR(FillFromEnvironment(credentials));
  SOM_ASSIGN_OR_RETURN(const std::string token, FindToken(credentials));
  if (!token.empty() && !credentials.tls && !credentials.insecure && !IsLocalAddress(address)) {
    return absl::FailedPreconditionError(
        absl::StrFormat("the token would go to %s in clear text; use --tls or --tls-ca, or "
                        "--insecure where a mesh adds TLS",
                        address));
  }
  grpc::ChannelArguments arguments = CommonArguments();
  // Or a call would wait for ever on a server that has vanished.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingIntervalMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingWaitMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (!credentials.tls_name.empty()) arguments.SetSslTargetNameOverride(credentials.tls_name);
  SOM_ASSIGN_OR_RETURN(const auto transport, LoadTls(credentials));
  std::vector<std::unique_ptr<hooks::ClientInterceptorFactoryInterface>> factories;
  if (!token.empty()) factories.push_back(std::make_unique<AddsToken>(token));
  return hooks::CreateCustomChannelWithInterceptors(address, transport, arguments,
                                                    std::move(factories));
}

std::shared_ptr<grpc::Channel> OpenPrivateChannel(const std::string& address) {
  const grpc::ChannelArguments arguments = CommonArguments();
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace som::client
