#include "server/gate/tls.h"

#include "openssl/pem.h"
#include "proto/secrets.h"

namespace som::server {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<BIO> Reading(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all};
}

// Or OpenSSL would ask for it on the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

absl::StatusOr<Owned<X509>> FirstCertificate(const std::string& pem, const std::string& path) {
  Owned<X509> certificate(PEM_read_bio_X509(Reading(pem).get(), nullptr, NoPassphrase, nullptr),
                          X509_free);
  if (!certificate) return Invalid("%s holds no PEM certificate", path);
  return certificate;
}

absl::StatusOr<grpc::SslServerCredentialsOptions::PemKeyCertPair> LoadIdentity(
    const AccessOptions& options) {
  grpc::SslServerCredentialsOptions::PemKeyCertPair pair;
  SOM_ASSIGN_OR_RETURN(pair.cert_chain, ReadSecretFile("the certificate", options.tls_cert));
  SOM_ASSIGN_OR_RETURN(pair.private_key, ReadSecretFile("the key", options.tls_key));
  SOM_ASSIGN_OR_RETURN(const auto certificate, FirstCertificate(pair.cert_chain, options.tls_cert));
  const Owned<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(Reading(pair.private_key).get(), nullptr, NoPassphrase, nullptr),
      EVP_PKEY_free);
  if (!key) return Invalid("%s holds no PEM private key without a passphrase", options.tls_key);
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return Invalid("%s is not the key of the first certificate in %s", options.tls_key,
                   options.tls_cert);
  }
  if (X509_cmp_current_time(X509_get0_notAfter(certificate.get())) < 0) {
    return Invalid("the certificate in %s has expired; renew it", options.tls_cert);
  }
  return pair;
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadCredentials(
    const AccessOptions& options) {
  const bool mutual = !options.tls_client_ca.empty();
  if (options.tls_cert.empty() && options.tls_key.empty() && !mutual) {
    return grpc::InsecureServerCredentials();
  }
  if (options.tls_cert.empty() || options.tls_key.empty()) {
    return Invalid("TLS needs both --tls-cert and --tls-key");
  }
  grpc::SslServerCredentialsOptions tls(
      mutual ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
             : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  SOM_ASSIGN_OR_RETURN(tls.pem_key_cert_pairs.emplace_back(), LoadIdentity(options));
  if (mutual) {
    SOM_ASSIGN_OR_RETURN(tls.pem_root_certs,
                         ReadSecretFile("the clients' authority", options.tls_client_ca));
    SOM_RETURN_IF_ERROR(FirstCertificate(tls.pem_root_certs, options.tls_client_ca).status());
  }
  return grpc::SslServerCredentials(tls);
}

}  // namespace som::server
