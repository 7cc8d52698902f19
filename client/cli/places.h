#pragma once

#include <string>

#include "client/cli/output.h"

// The CSV columns that say where a unit is, from a message's lists `row`, `col` and `layer`.
namespace som::cli {

template <typename Message>
std::string PlaceHeader(const Message& message, const std::string& suffix = "") {
  std::string header = "unit" + suffix + ",row" + suffix + ",col" + suffix + ",";
  return message.layer().empty() ? header : header + "layer" + suffix + ",";
}

// For entry `i` of the lists, which is that of `unit`. Without a unit, the cells are empty.
template <typename Message>
void AppendPlace(const Message& message, int i, int unit, std::string& csv) {
  const bool layered = !message.layer().empty();
  if (unit < 0) {
    csv += layered ? ",,,," : ",,,";
    return;
  }
  AppendCell(csv, unit, ',');
  AppendCell(csv, message.row(i), ',');
  AppendCell(csv, message.col(i), ',');
  if (layered) AppendCell(csv, message.layer(i), ',');
}

}  // namespace som::cli
