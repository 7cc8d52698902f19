#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>

#include "client/cli/command.h"

// Where results go: standard output, or a file.
namespace som::cli {

absl::Status Print(std::string_view text);
absl::Status PrintJson(const google::protobuf::Message& message);
absl::Status FlushOutput();

// Prints a call's reply as JSON if the user asked for that, or else as describe(reply) gives it.
template <typename Reply, typename Describe>
absl::Status Show(const Session& session, const absl::StatusOr<Reply>& reply,
                  const Describe& describe) {
  if (!reply.ok()) return reply.status();
  return session.json ? PrintJson(*reply) : Print(describe(*reply));
}

// For a call without a reply, whose success needs no words.
absl::Status ShowDone(const Session& session, const absl::Status& status);

// Appends a CSV cell, in its shortest exact spelling, and what comes after it.
template <typename Number>
void AppendCell(std::string& csv, Number number, char after) {
  std::array<char, 32> digits;
  csv.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  csv += after;
}

// The same for a text, which stays text in a spreadsheet and on a terminal.
void AppendText(std::string& csv, const std::string& text, char after);

// Saves what `download` receives, to standard output if `path` is "-". A file appears whole or not
// at all, and an earlier one stays until then.
using Download = absl::FunctionRef<absl::Status(client::Receiver<v1::FileChunk>)>;
absl::Status Export(const Session& session, const std::string& path, Download download);

}  // namespace som::cli
