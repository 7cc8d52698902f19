#include "server/gate/tokens.h"

#include "openssl/crypto.h"
#include "openssl/sha.h"
#include "proto/secrets.h"

namespace som::server {
namespace {

constexpr size_t kShortestToken = 16;
constexpr size_t kLongestToken = 4096;

}  // namespace

absl::StatusOr<Tokens> Tokens::Read(const std::string& path) {
  SOM_ASSIGN_OR_RETURN(const std::vector<TokenLine> lines, ReadTokenFile(path));
  Tokens tokens;
  for (const TokenLine& line : lines) {
    const std::string& token = line.words[0];
    const bool read_only = line.words.size() == 2 && line.words[1] == "read-only";
    if (line.words.size() > 1 && !read_only) {
      return Invalid("%s, line %d: only `read-only` may follow a token", path, line.number);
    }
    if (token.size() < kShortestToken || token.size() > kLongestToken || !IsPrintableWord(token)) {
      return Invalid(
          "%s, line %d: a token is %d to %d printable ASCII characters; make one with `openssl "
          "rand -hex 32`",
          path, line.number, kShortestToken, kLongestToken);
    }
    if (const std::optional<Grant> earlier = tokens.Find(token)) {
      return Invalid("%s, line %d: the token is also on line %d", path, line.number, earlier->line);
    }
    tokens.entries_.push_back({DigestOf(token), {.writes = !read_only, .line = line.number}});
  }
  return tokens;
}

std::optional<Grant> Tokens::Find(std::string_view token) const {
  const Digest digest = DigestOf(token);
  size_t found = 0;  // Counted from 1.
  for (size_t i = 0; i < entries_.size(); ++i) {
    found +=
        (i + 1) * (CRYPTO_memcmp(entries_[i].digest.data(), digest.data(), digest.size()) == 0);
  }
  return found == 0 ? std::nullopt : std::optional(entries_[found - 1].grant);
}

Tokens::Digest Tokens::DigestOf(std::string_view token) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace som::server
