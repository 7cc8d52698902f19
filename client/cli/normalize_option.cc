#include "client/cli/normalize_option.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/fields.h"
#include "client/cli/text.h"
#include "proto/conventions.h"

namespace som::cli {
namespace {

std::string Methods() { return Choices(*v1::Normalize_descriptor()) + "[:COFACTOR]"; }

bool HasGeneralRule(const v1::TrainOptions& options) {
  return std::ranges::any_of(options.normalize_rules(),
                             [](const v1::NormalizeRule& rule) { return rule.columns().empty(); });
}

absl::Status Parse(const std::string& text, v1::TrainOptions& options) {
  SOM_RETURN_IF_ERROR(CheckUtf8(text));
  v1::NormalizeRule rule;
  const size_t equals = text.rfind('=');
  const std::string chain = equals == std::string::npos ? text : text.substr(equals + 1);
  if (equals != std::string::npos) {
    for (const auto name : absl::StrSplit(text.substr(0, equals), ',')) {
      rule.add_columns(absl::StrCat(name));
    }
  }
  for (const auto step : absl::StrSplit(chain, ',')) {
    SOM_RETURN_IF_ERROR(SetFields(*rule.add_chain(), absl::StrCat(step), ':', 1, Methods()));
  }
  if (rule.columns().empty() &&
      (options.normalize() != v1::NORMALIZE_UNSPECIFIED || HasGeneralRule(options))) {
    return Invalid("given twice for all columns; write a chain as log,var");
  }
  if (rule.columns().empty() && rule.chain_size() == 1 && !rule.chain(0).has_cofactor()) {
    options.set_normalize(rule.chain(0).method());
  } else {
    *options.add_normalize_rules() = rule;
  }
  return absl::OkStatus();
}

void AppendStep(std::string* text, const v1::NormalizeStep& step) {
  absl::StrAppend(text, v1::WordFor(step.method()));
  if (step.has_cofactor()) absl::StrAppend(text, ":", step.cofactor());
}

}  // namespace

void AddNormalizeOption(const Command& command, v1::TrainOptions& options) {
  command
      .Add({"--normalize", "[COL,...=]METHOD[,METHOD...]",
            "How columns are scaled: " + Methods() + " (default: var); repeatable"},
           [&options](const std::string& text) { return Parse(text, options); })
      .Repeatable();
}

std::string DescribeNormalization(const v1::TrainOptions& options) {
  constexpr int kListed = 4;
  std::vector<std::string> parts;
  if (options.normalize() != v1::NORMALIZE_UNSPECIFIED && !HasGeneralRule(options)) {
    parts = {v1::WordFor(options.normalize())};
  }
  for (const v1::NormalizeRule& rule : options.normalize_rules()) {
    const auto& all = rule.columns();
    std::string columns =
        absl::StrJoin(all.begin(), all.begin() + std::min(all.size(), kListed), ",");
    if (!all.empty()) columns += all.size() > kListed ? ",...=" : "=";
    parts.push_back(columns + absl::StrJoin(rule.chain(), ",", AppendStep));
  }
  if (std::ssize(parts) > 1 + kListed) {
    parts.resize(1 + kListed);
    parts.emplace_back("...");
  }
  return absl::StrJoin(parts, "; ");
}

}  // namespace som::cli
