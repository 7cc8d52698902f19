#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <string>
#include <string_view>

// Addresses, HOST:PORT or unix:PATH, as the server and the clients both judge them.
namespace som {

inline constexpr std::string_view kUnixScheme = "unix:";

inline bool IsUnixSocket(const std::string& address) { return address.starts_with(kUnixScheme); }

inline std::string HostOf(const std::string& address) {
  return address.substr(0, address.rfind(':'));
}

// Whether the address is certain to stay on this machine.
inline bool IsLocalAddress(const std::string& address) {
  const std::string host = HostOf(address);
  if (IsUnixSocket(address) || host == "localhost" || host == "[::1]") return true;
  in_addr number{};
  return inet_pton(AF_INET, host.c_str(), &number) == 1 &&
         ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

// Whether a program listens on the Unix socket at `path`.
inline bool SocketAnswers(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool answers = connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
  close(probe);
  return answers;
}

}  // namespace som
