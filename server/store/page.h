#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "proto/conventions.h"
#include "server/store/database.h"

// Pagination. A page's token is the key of its last item.
namespace som::server {

// How many rows to ask the catalogue for: one more than a page holds, to see if another follows.
template <typename Request>
absl::StatusOr<int64_t> RowsToFetch(const Request& request) {
  if (request.page_size() < 0) return Invalid("page_size must not be negative");
  return (request.page_size() == 0 ? 100 : std::min(request.page_size(), 1000)) + 1;
}

inline absl::StatusOr<int64_t> NumericToken(const std::string& token, int64_t if_empty) {
  int64_t number = if_empty;
  if (token.empty() || absl::SimpleAtoi(token, &number)) return number;
  return Invalid("page_token is not the next_page_token of an earlier page");
}

// Each row has a key and then an item. Returns the next page's token.
template <typename Item>
absl::StatusOr<std::string> FillPage(const std::vector<Database::Row>& rows, int64_t fetched,
                                     google::protobuf::RepeatedPtrField<Item>* page) {
  int64_t bytes = 0;
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    bytes += std::ssize(rows[i][1].bytes);
    if (i == fetched - 1 || (i > 0 && bytes > v1::kChunkBytes)) return rows[i - 1][0].bytes;
    SOM_ASSIGN_OR_RETURN(*page->Add(), Parse<Item>(rows[i][1]));
  }
  return "";
}

}  // namespace som::server
