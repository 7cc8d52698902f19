#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/data/label_lists.h"
#include "core/data/text_column_builder.h"

namespace som {

// Collects lists item by item. Only the texts that some list uses are kept.
class LabelListsBuilder {
 public:
  // Adds labels by their codes in `names`, and looks each text up only once.
  class Source {
   public:
    Source(std::span<const std::string> names, LabelListsBuilder& builder)
        : names_(names), builder_(&builder), codes_(names.size(), kUnseen) {}

    void Add(int32_t code) {
      if (names_[code].empty()) return builder_->Add("");
      if (codes_[code] == kUnseen) codes_[code] = builder_->texts_.CodeOf(names_[code]);
      builder_->AddCode(codes_[code]);
    }

   private:
    static constexpr int32_t kUnseen = -1;

    std::span<const std::string> names_;
    LabelListsBuilder* builder_;
    std::vector<int32_t> codes_;
  };

  void Add(std::string_view label) {
    if (label.empty()) {
      ++gaps_;
    } else {
      AddCode(texts_.CodeOf(label));
    }
  }

  void EndItem() {
    gaps_ = 0;
    lists_.ends.push_back(std::ssize(lists_.codes));
  }

  LabelLists Finish() && {
    lists_.names = std::move(texts_).Finish().levels;
    return std::move(lists_);
  }

 private:
  void AddCode(int32_t code) {
    for (; gaps_ > 0; --gaps_) lists_.codes.push_back(texts_.CodeOf(""));
    lists_.codes.push_back(code);
  }

  TextColumnBuilder texts_;
  LabelLists lists_;
  int64_t gaps_ = 0;  // Held back until a label follows them.
};

}  // namespace som
