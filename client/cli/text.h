#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/timestamp.pb.h"
#include "som/v1/options.pb.h"

// Text for people. It needs the C.UTF-8 locale, which main() sets.
namespace som::cli {

// With `?` for each control character and each byte that is not UTF-8, so that text from a file
// cannot command the terminal.
std::string Printable(const std::string& text);

// The API's strings hold nothing else.
absl::Status CheckUtf8(const std::string& text);

// "1 row", "186,480 rows".
std::string Count(int64_t count, const std::string& noun);
std::string Grouped(int64_t number);
std::string Figure(double value);
std::string SizeText(const v1::GridSize& size);
std::string Duration(double seconds);
std::string LocalTime(const google::protobuf::Timestamp& time);

// Lines with their cells in aligned columns, all printable.
using Lines = std::vector<std::vector<std::string>>;
std::string Aligned(const Lines& lines);

}  // namespace som::cli
