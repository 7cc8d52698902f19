#include "core/plot/scale.h"

#include <array>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/plot/geometry.h"
#include "core/plot/lettering.h"

namespace som::plot {
namespace {

constexpr int kMostTicks = 7;

// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double RoundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

// Chooses ticks for a scale of more than one value.
class Ticker {
 public:
  Ticker(const Scale& scale, double length, bool upright)
      : scale_(scale),
        length_(length),
        upright_(upright),
        least_(Denormalize(scale.normalization, scale.least)),
        most_(Denormalize(scale.normalization, scale.most)) {}

  // Empty if none fit.
  std::vector<Tick> Even() const {
    for (int count = kMostTicks; count >= 1; --count) {
      const double step = std::max(RoundStep((most_ - least_) / count), scale_.whole ? 1.0 : 0.0);
      const double first = std::ceil(least_ / step - 1e-6);
      std::vector<Tick> ticks;
      bool fits = true;
      for (int i = 0; i <= count && first + i <= most_ / step + 1e-6; ++i) {
        fits = Add(At((first + i) * step, step), ticks) && fits;
      }
      if (fits) return ticks;
    }
    return {};
  }

  // Zero, then powers of ten from the largest down, and then their multiples, wherever they fit.
  std::vector<Tick> Logarithmic() const {
    std::vector<Tick> ticks;
    if (least_ <= 0 && 0 <= most_) Add(At(0, 1), ticks);
    const double top = std::floor(std::log10(std::max(-least_, most_)));
    for (const double factor : {1, 3}) {
      if (ticks.size() >= 3) break;
      for (int down = 0; down < 12; ++down) {
        const double power = std::pow(10, top - down);
        for (const double value : {factor * power, -factor * power}) {
          if (least_ <= value && value <= most_) Add(At(value, power), ticks);
        }
      }
    }
    std::ranges::sort(ticks, {}, &Tick::share);
    return ticks;
  }

  // Whether the middle of the range in original units is far from the middle of the scale.
  bool IsBent() const { return std::abs(At(least_ / 2 + most_ / 2, 1).share - 0.5) > 0.22; }

  std::vector<Tick> Ends() const {
    std::vector<Tick> ticks = {{1, scale_.Spell(scale_.most)}};
    Add({0, scale_.Spell(scale_.least)}, ticks);
    std::ranges::reverse(ticks);
    return ticks;
  }

 private:
  Tick At(double value, double resolution) const {
    std::array normalized = {value};
    Normalize(scale_.normalization, normalized);
    return {std::clamp(scale_.ShareOf(normalized[0]), 0.0, 1.0), SpellNumber(value, resolution)};
  }

  // The stretch of the scale that a label takes. One near an end is pushed in from it.
  Box Room(const Tick& tick) const {
    const double width = upright_ ? 2 * kSmallFont.size : TextWidth(tick.text, kSmallFont);
    const double left = std::max(0.0, std::min(tick.share * length_ - width / 2, length_ - width));
    return {left, 0, width + 6, 1};
  }

  bool Add(const Tick& tick, std::vector<Tick>& ticks) const {
    const Box room = Room(tick);
    const bool fits =
        std::ranges::none_of(ticks, [&](const Tick& other) { return Room(other).Meets(room); });
    if (fits) ticks.push_back(tick);
    return fits;
  }

  const Scale& scale_;
  double length_;
  bool upright_;
  double least_;  // In original units, as is the next.
  double most_;
};

}  // namespace

std::string SpellNumber(double value, double resolution) {
  if (std::abs(value) < resolution / 2 || value == 0) return "0";
  if (!std::isfinite(value)) return value > 0 ? "∞" : "−∞";
  const double magnitude = std::floor(std::log10(std::abs(value)));
  const double last_digit =
      resolution > 0 ? std::floor(std::log10(resolution) + 1e-9) : magnitude - 5;
  const int digits = std::clamp(magnitude - last_digit + 1, 1.0, 15.0);
  std::string text =
      magnitude >= 6 && last_digit < 3
          ? absl::StrFormat("%.*f", static_cast<int>(std::max(0.0, -last_digit)), value)
          : absl::StrFormat("%.*g", std::max<int>(digits, std::min(magnitude + 1, 5.0)), value);
  return absl::StrReplaceAll(text, {{"e+0", "e"}, {"e+", "e"}, {"e-0", "e−"}, {"-", "−"}});
}

Scale Scale::Padded(double share) const {
  Scale padded = *this;
  padded.least -= share * (most - least);
  padded.most += share * (most - least);
  // Some normalisations have no original values beyond a bound.
  const auto range = [&](const Scale& of) {
    return Denormalize(normalization, of.most) - Denormalize(normalization, of.least);
  };
  if (!(range(padded) < 1000 * range(*this))) return *this;
  return padded;
}

std::string Scale::Spell(double value) const {
  const double range = Denormalize(normalization, most) - Denormalize(normalization, least);
  const double original = Denormalize(normalization, value);
  return SpellNumber(original, std::isfinite(range) ? range / 20 : 0);
}

std::vector<Tick> TicksOf(const Scale& scale, double length, bool upright) {
  if (scale.most < scale.least) return {};
  const double range =
      Denormalize(scale.normalization, scale.most) - Denormalize(scale.normalization, scale.least);
  if (!std::isnormal(range) || range < 0) return {{0.5, scale.Spell(scale.least)}};
  const Ticker ticker(scale, length, upright);
  std::vector<Tick> ticks = ticker.IsBent() ? ticker.Logarithmic() : std::vector<Tick>();
  if (ticks.size() < 2) ticks = ticker.Even();
  return ticks.size() < 2 ? ticker.Ends() : ticks;
}

}  // namespace som::plot
