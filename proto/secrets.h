#pragma once

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"

// Tokens, keys and their files, for the server and the clients. No message here quotes a secret.
namespace som {

// A call carries the metadata `authorization: Bearer TOKEN`.
inline constexpr const char* kTokenHeader = "authorization";
inline constexpr const char* kTokenPrefix = "Bearer ";

inline bool IsPrintableWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isgraph);
}

// `what` is for messages, such as "the token file".
inline absl::StatusOr<std::string> ReadSecretFile(const std::string& what,
                                                  const std::string& path) {
  constexpr std::streamsize kMostBytes = 4 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char byte = 0; std::ssize(text) <= kMostBytes && file.get(byte);) text += byte;
  if (std::ssize(text) > kMostBytes) return Invalid("%s %s is larger than 4 MiB", what, path);
  if (!file.eof()) return absl::ErrnoToStatus(errno, "cannot read " + what + " " + path);
  if (text.empty()) return Invalid("%s %s is empty", what, path);
  return text;
}

struct TokenLine {
  int number;
  std::vector<std::string> words;
};

// The lines of a token file that are neither blank nor comments. There is at least one.
inline absl::StatusOr<std::vector<TokenLine>> ReadTokenFile(const std::string& path) {
  SOM_ASSIGN_OR_RETURN(const std::string text, ReadSecretFile("the token file", path));
  const std::vector<std::string> all = absl::StrSplit(text, '\n');
  std::vector<TokenLine> lines;
  for (int i = 0; i < std::ssize(all); ++i) {
    TokenLine line{i + 1, absl::StrSplit(all[i], absl::ByAnyChar(" \t\r"), absl::SkipEmpty())};
    const auto comment = std::ranges::find_if(
        line.words, [](const std::string& word) { return word.starts_with('#'); });
    line.words.erase(comment, line.words.end());
    if (!line.words.empty()) lines.push_back(std::move(line));
  }
  if (lines.empty()) return Invalid("the token file %s holds no token", path);
  return lines;
}

}  // namespace som
