#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace som::server {

// What a credential entitles its bearer to.
struct Grant {
  bool writes = true;
  int line = 0;  // In the token file, by which the log names the caller. 0: there was no token.
};

// The tokens of a token file, of which it keeps only digests.
class Tokens {
 public:
  static absl::StatusOr<Tokens> Read(const std::string& path);

  // Takes the same time whichever token matches, and however nearly.
  std::optional<Grant> Find(std::string_view token) const;

 private:
  using Digest = std::array<unsigned char, 32>;
  struct Entry {
    Digest digest;
    Grant grant;
  };

  static Digest DigestOf(std::string_view token);

  std::vector<Entry> entries_;
};

}  // namespace som::server
