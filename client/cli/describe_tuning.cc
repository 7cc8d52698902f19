#include "client/cli/describe_tuning.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_format.h"
#include "client/cli/text.h"
#include "proto/conventions.h"

namespace som::cli {
namespace {

// A dot on a scale that runs from `least` to `most`.
std::string Gauge(double value, double least, double most) {
  constexpr int kWidth = 12;
  const double share = (value - least) / (most - least);
  std::string scale(kWidth, '.');
  scale[share > 0 && share <= 1 ? std::lround(share * (kWidth - 1)) : 0] = '#';
  return scale;
}

}  // namespace

std::string DescribeTuning(const v1::Tuning& tuning) {
  const v1::Trial& chosen = tuning.trials(tuning.chosen());
  std::vector<const v1::Trial*> trials;
  double most_topographic = 0;
  for (const v1::Trial& trial : tuning.trials()) {
    trials.push_back(&trial);
    most_topographic = std::max(most_topographic, trial.topographic_error());
  }
  std::ranges::stable_sort(trials, {}, &v1::Trial::quantization_error);
  Lines lines = {{"SIZE", "RADIUS", "SEED", "START", "TRAINING QE", "QE", "", "TE"}};
  for (const v1::Trial* trial : trials) {
    const char* front = trial->on_front() ? "unbeaten" : "";
    lines.push_back(
        {SizeText(trial->size()), absl::StrFormat("%g", trial->radius()),
         std::to_string(trial->seed()), v1::WordFor(trial->init()),
         Figure(trial->training_quantization_error()), Figure(trial->quantization_error()),
         Gauge(trial->quantization_error(), trials.front()->quantization_error(),
               trials.back()->quantization_error()),
         Figure(trial->topographic_error()), Gauge(trial->topographic_error(), 0, most_topographic),
         trial == &chosen ? "chosen" : front});
  }
  const bool within = chosen.topographic_error() <= tuning.max_topographic_error();
  return absl::StrFormat("%s, judged on %s. Chosen: the least %s %g.\n%s",
                         Count(tuning.trials_size(), "trial"),
                         Count(tuning.held_out_rows(), "held-out row"),
                         within ? "QE with a TE of at most" : "TE, as none is within",
                         tuning.max_topographic_error(), Aligned(lines));
}

}  // namespace som::cli
