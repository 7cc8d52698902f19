#pragma once

#include <string>

namespace som::client {

// How a client and a named server come to trust each other. What is left empty is taken from the
// environment variable beside it. A private server needs none of this, and is sent none of it.
struct Credentials {
  std::string token;       // SOM_TOKEN.
  std::string token_file;  // SOM_TOKEN_FILE: its first token.

  // Each of these five turns TLS on. The files are PEM.
  bool tls = false;      // SOM_TLS.
  std::string tls_ca;    // SOM_TLS_CA: the authorities to trust, in place of the system's.
  std::string tls_cert;  // SOM_TLS_CERT: the client's own certificate, for mutual TLS.
  std::string tls_key;   // SOM_TLS_KEY.
  std::string tls_name;  // SOM_TLS_NAME: the server's name, if that is not the address's host.

  // SOM_INSECURE: lets the token go beyond loopback in clear text, as to a mesh that adds TLS.
  bool insecure = false;
};

}  // namespace som::client
