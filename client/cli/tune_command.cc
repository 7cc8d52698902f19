#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/fields.h"
#include "client/cli/train_command.h"

namespace som::cli {
namespace {

absl::Status ParseSize(const std::string& text, v1::TrialSize& size) {
  for (const char* field : {"scale", "units"}) {
    if (SetField(size, FindField(size, field), text).ok()) return absl::OkStatus();
  }
  return SetFields(*size.mutable_grid(), absl::AsciiStrToLower(text), 'x', 2,
                   "ROWSxCOLS, a number of units or " + Choices(*v1::MapScale_descriptor()));
}

}  // namespace

void AddTuneCommand(const Command& som) {
  const Command command =
      som.Subcommand("tune", "Try sizes, radii and seeds on held-out rows, and train the best");
  v1::TuneOptions& tune = *DeclareTraining(command).mutable_tune();
  const Command search = command.Under("The search");
  const auto parse_sizes = [&tune](const std::string& list) -> absl::Status {
    for (const auto size : absl::StrSplit(list, ',')) {
      SOM_RETURN_IF_ERROR(ParseSize(absl::StrCat(size), *tune.add_sizes()));
    }
    return absl::OkStatus();
  };
  search
      .Add({"--sizes", "SIZE,...", "Such as 10x15 or 400 units (default: small,normal,big)"},
           parse_sizes)
      .Repeatable();
  search.Field({"--radii", "R,...", "At which training ends (default: 0.5,1,2)"}, tune, "radii");
  search.Field({"--seeds", "N", "How many, from --seed up (default: 2)"}, tune, "seeds");
  search.Field({"--holdout", "SHARE", "Of the rows, to judge on (default: 0.2)"}, tune, "holdout");
  search.Field({"--max-topographic-error", "SHARE",
                "The least quantization error within this wins (default: 0.1)"},
               tune, "max_topographic_error");
  command.Examples({"som tune iris.csv",
                    "som tune cells --sizes 10x10,20x20,30x30 --radii 0.7,1 --seeds 3 --detach"});
}

}  // namespace som::cli
