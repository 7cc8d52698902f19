// What each fitted method does to a value, and how that is undone.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/data/normalization.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/data/normalize_steps.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Below this the logarithm would soon have no value, so it goes on as its own mirror image.
constexpr double kLogBend = 0.01;

// Applies `function` to (value - shift) / scale, except where that is missing or has overflowed.
template <class Function>
HWY_INLINE void MapScaled(std::span<double> values, double shift, double scale, Function function) {
  const hn::ScalableTag<double> tag;
  const auto map = [&](auto raw) HWY_ATTR {
    const auto x = (raw - hn::Set(tag, shift)) / hn::Set(tag, scale);
    return hn::IfThenElse(hn::IsFinite(x), function(x), x);
  };
  HWY_ALIGN double last[hn::MaxLanes(tag)];
  for (size_t i = 0; i < values.size(); i += hn::Lanes(tag)) {
    const size_t left = values.size() - i;
    if (left >= hn::Lanes(tag)) {
      hn::StoreU(map(hn::LoadU(tag, &values[i])), tag, &values[i]);
    } else {
      hn::Store(map(LoadFirst(tag, &values[i], left)), tag, last);
      std::copy_n(last, left, &values[i]);
    }
  }
}

void ApplyFormula(const NormalizeStep& step, std::span<double> values) {
  const hn::ScalableTag<double> tag;
  using V = hn::Vec<decltype(tag)>;
  const std::vector<double>& p = step.parameters;
  const V one = hn::Set(tag, 1.0);
  if (step.method == NormalizeMethod::kLog) {
    const V bend = hn::Set(tag, kLogBend);
    const V mirror = hn::Set(tag, 2 * std::log(kLogBend));
    MapScaled(values, p[0], 1, [&](V x) HWY_ATTR {
      const auto below = x + one < bend;
      const V y = hn::Log(tag, hn::IfThenElse(below, bend + bend - (x + one), x + one));
      return hn::IfThenElse(below, mirror - y, y);
    });
  } else if (step.method == NormalizeMethod::kLogistic) {
    const V most = hn::Set(tag, 700.0);  // Exp overflows soon after.
    MapScaled(values, p[0], p[1],
              [&](V x) HWY_ATTR { return one / (one + hn::Exp(tag, hn::Min(hn::Neg(x), most))); });
  } else if (step.method == NormalizeMethod::kArcsinh) {
    MapScaled(values, 0, p[0], [&](V x) HWY_ATTR { return hn::Asinh(tag, x); });
  } else {
    MapScaled(values, p[0], p[1], [](V x) HWY_ATTR { return x; });
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(ApplyFormula);

namespace {

// Sets each value to convert(value, place), with the place of the first limit that is not below it,
// or else the last. Many searches go in step and without branches, so their cache misses overlap.
template <typename Convert>
void ByPlace(std::span<const double> limits, std::span<double> values, Convert convert) {
  constexpr size_t kAtOnce = 128;
  for (size_t first = 0; first < values.size(); first += kAtOnce) {
    const std::span<double> some = values.subspan(first, std::min(kAtOnce, values.size() - first));
    std::array<int64_t, kAtOnce> places{};
    for (int64_t count = std::ssize(limits); count > 1; count -= count / 2) {
      const int64_t half = count / 2;
      for (size_t i = 0; i < some.size(); ++i) {
        places[i] += half * static_cast<int64_t>(limits[places[i] + half - 1] < some[i]);
      }
    }
    for (size_t i = 0; i < some.size(); ++i) some[i] = convert(some[i], places[i]);
  }
}

void Rank(std::span<const double> limits, std::span<double> values) {
  const double last = std::max<size_t>(1, limits.size() - 1);
  ByPlace(limits, values,
          [&](double value, int64_t place) { return std::isnan(value) ? value : place / last; });
}

void Equalize(std::span<const double> limits, std::span<double> values) {
  ByPlace(limits.subspan(1), values, [&](double value, int64_t bin) {
    return (bin + (value - limits[bin]) / (limits[bin + 1] - limits[bin])) / (limits.size() - 1);
  });
}

double UndoLog(double y) {
  using HWY_NAMESPACE::kLogBend;
  const double at_bend = std::log(kLogBend);
  return y < at_bend ? 2 * kLogBend - 1 - std::exp(2 * at_bend - y) : std::expm1(y);
}

double Undo(const NormalizeStep& step, double y) {
  const std::vector<double>& p = step.parameters;
  const double last = p.size() - 1.0;
  switch (step.method) {
    case NormalizeMethod::kNone:
      break;
    case NormalizeMethod::kVar:
    case NormalizeMethod::kRange:
      return y * p[1] + p[0];
    case NormalizeMethod::kLog:
      return UndoLog(y) + p[0];
    case NormalizeMethod::kLogistic: {
      // As near to 1 as float32 gets. A prototype at or past either end has no finite origin.
      constexpr double kMargin = 0x1p-24;
      y = std::clamp(y, kMargin, 1 - kMargin);
      return std::log(y / (1 - y)) * p[1] + p[0];
    }
    case NormalizeMethod::kHistD:
      return p[std::lround(std::clamp(y, 0.0, 1.0) * last)];
    case NormalizeMethod::kHistC: {
      const auto bin = static_cast<size_t>(std::clamp(y * last, 0.0, last - 1));
      return p[bin] + (y * last - bin) * (p[bin + 1] - p[bin]);
    }
    case NormalizeMethod::kArcsinh:
      return std::sinh(y) * p[0];
  }
  return y;
}

bool IsValidStep(const NormalizeStep& step) {
  const std::vector<double>& p = step.parameters;
  if (!std::ranges::all_of(p, [](double value) { return std::isfinite(value); })) return false;
  const bool rises = std::ranges::adjacent_find(p, std::greater_equal()) == p.end();
  switch (step.method) {
    case NormalizeMethod::kNone:
      return p.empty();
    case NormalizeMethod::kVar:
    case NormalizeMethod::kRange:
    case NormalizeMethod::kLogistic:
      return p.size() == 2 && p[1] > 0;
    case NormalizeMethod::kLog:
      return p.size() == 1;
    case NormalizeMethod::kHistD:
      return !p.empty() && rises;
    case NormalizeMethod::kHistC:
      return p.size() > 1 && rises && std::isfinite(p.back() - p.front());
    case NormalizeMethod::kArcsinh:
      return p.size() == 1 && p[0] > 0;
  }
  return false;
}

}  // namespace

bool IsValid(const Normalization& steps) { return std::ranges::all_of(steps, IsValidStep); }

void Normalize(const Normalization& steps, std::span<double> values) {
  for (const NormalizeStep& step : steps) {
    if (step.method == NormalizeMethod::kHistD) {
      Rank(step.parameters, values);
    } else if (step.method == NormalizeMethod::kHistC) {
      Equalize(step.parameters, values);
    } else if (step.method != NormalizeMethod::kNone) {
      HWY_DYNAMIC_DISPATCH(ApplyFormula)(step, values);
    }
  }
}

double Denormalize(const Normalization& steps, double value) {
  if (std::isnan(value)) return value;
  for (size_t i = steps.size(); i-- > 0;) value = Undo(steps[i], value);
  return value;
}

}  // namespace som
#endif
