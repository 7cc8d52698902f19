// The filter's bounds, on the CPU, with the kernels' own arithmetic and a model of a tensor core.
#include "core/search/cuda/bound.h"

#include <algorithm>
#include <numeric>

#include "core/search/cuda/groups.h"
#include "core/search/cuda/layout.h"
#include "core/search/searcher.h"
#include "gtest/gtest.h"
#include "tests/core/support/synthetic.h"
#include "tests/gpu/cases.h"

namespace som::testing {
namespace {

struct Alone {
  static constexpr int kSize = 1;
  static int lane() { return 0; }
  template <typename T>
  static T Sum(T value) {
    return value;
  }
};

// Cuts `value` off `bits` bits below the leading one of `largest`.
double Truncate(double value, double largest, int bits) {
  if (largest == 0) return 0;
  const double step = std::ldexp(1.0, std::ilogb(largest) - bits);
  return std::trunc(value / step) * step;
}

// Adds exact products eight at a time, truncating each term and each sum.
float TensorProduct(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t first = 0; first < a.size(); first += 8) {
    double largest = std::abs(sum);
    for (size_t j = first; j < first + 8; ++j) largest = std::max(largest, std::abs(a[j] * b[j]));
    sum = Truncate(sum, largest, 24);
    for (size_t j = first; j < first + 8; ++j) sum += Truncate(a[j] * b[j], largest, 24);
    sum = Truncate(sum, sum, 23);
  }
  return static_cast<float>(sum);
}

struct Verdict {
  double distance;
  float lower;
  float cutoff;  // If this unit were the best so far.
  bool skipped;  // By its level.
  bool reference;
};

// What the filter would hold of one group, to which every row is given however far it is.
class Model {
 public:
  explicit Model(const SearchCase& test) : test_(test), root_mask_(test.measure.mask) {
    const cuda::Groups groups = cuda::FindGroups(test.rows, test.measure, 4);
    center_.assign(groups.centers.row(0).begin(), groups.centers.row(0).end());
    scale_ = groups.scales[0];
    for (double& weight : root_mask_) weight = std::sqrt(weight);
    const int features = test.rows.cols();
    const bool cosine = test.measure.metric == Metric::kCosine;
    const bool gaps =
        !cosine && std::ranges::any_of(test.rows.values(), [](float x) { return std::isnan(x); });
    const bool masked = !root_mask_.empty();
    space_ = {features,
              cuda::DepthOf({.features = features, .gaps = gaps}),
              1,
              cosine,
              gaps,
              masked ? test.measure.mask.data() : nullptr,
              masked ? root_mask_.data() : nullptr,
              center_.data(),
              &scale_};
    reference_ =
        Searcher(test.codebook, test.measure).FindNearest(groups.centers, 1).value()(0, 0).unit;
    for (int64_t unit = 0; unit < test.codebook.rows(); ++unit) AddUnit(unit);
  }

  // For each unit, nearest first.
  std::vector<Verdict> Judge(std::span<const float> row) const {
    const cuda::RowVector a{{space_, 0}, row.data(), cuda::Shrink(Alone(), space_, row.data())};
    const float length = cuda::MeasureRow(Alone(), a);
    const auto [values, residual] = Packed(a, length);
    const cuda::RowBound bound({length, residual}, group_, space_.depth);
    const float slack = cuda::Slack(space_.features, length, group_.offset);
    std::vector<Verdict> verdicts;
    for (int64_t unit = 0; unit < std::ssize(units_); ++unit) {
      const cuda::UnitTerms terms = units_[unit].terms;
      const float lower = bound.Lower(TensorProduct(values, unit_values_[unit]), terms);
      verdicts.push_back({Distance(test_.measure, row, test_.codebook.row(unit)), lower,
                          cuda::Cutoff(bound.Upper(lower, terms), slack),
                          cuda::LevelOf(space_.features, units_[unit]) > cuda::LevelOf(length),
                          unit == reference_});
    }
    std::ranges::stable_sort(verdicts, {}, &Verdict::distance);
    return verdicts;
  }

 private:
  template <class Vector>
  std::pair<std::vector<double>, float> Packed(const Vector& vector, float length) const {
    std::vector<__half2> pairs(space_.depth / 2);
    const float residual = cuda::Pack(Alone(), vector, length, space_.depth, pairs.data());
    std::vector<double> values;
    for (const __half2& pair : pairs)
      values.insert(values.end(), {__low2float(pair), __high2float(pair)});
    return {values, residual};
  }

  void AddUnit(int64_t unit) {
    const float* w = &test_.codebook(unit, 0);
    const float* p = &test_.codebook(reference_, 0);
    const cuda::UnitVector b{{space_, 0}, space_.cosine,
                             w,           cuda::Shrink(Alone(), space_, w),
                             p,           cuda::Shrink(Alone(), space_, p)};
    const cuda::MeasuredUnit measured = units_.emplace_back(cuda::MeasureUnit(Alone(), b));
    const auto [values, residual] = Packed(b, measured.terms.slope / -2);
    unit_values_.push_back(values);
    group_ = {std::max(group_.offset, measured.offset), std::max(group_.residual, residual)};
  }

  const SearchCase& test_;
  std::vector<double> root_mask_;
  std::vector<double> center_;
  double scale_;
  cuda::Space space_{};
  int64_t reference_;
  cuda::GroupTerms group_{};
  std::vector<cuda::MeasuredUnit> units_;
  std::vector<std::vector<double>> unit_values_;
};

// Whether some unit is ruled out in favour of one that is no nearer.
bool RulesOutWrongly(const std::vector<Verdict>& verdicts) {
  for (const Verdict& kept : verdicts) {
    for (const Verdict& other : verdicts) {
      if (other.distance > kept.distance) break;
      if (kept.cutoff < cuda::kHighestCutoff && !(other.lower <= kept.cutoff)) return true;
      if (kept.reference && other.skipped) return true;
    }
  }
  return false;
}

TEST(FilterBound, RulesOutOnlyUnitsThatAreFarther) {
  for (const int64_t features : {1, 3, 70}) {
    for (const SearchCase& test : GpuCases(60, features, 60)) {
      const Model model(test);
      for (int64_t i = 0; i < test.rows.rows(); ++i) {
        ASSERT_FALSE(RulesOutWrongly(model.Judge(test.rows.row(i)))) << test.name << ", row " << i;
      }
    }
  }
}

TEST(FilterBound, LeavesFewSurvivorsFarFromTheOrigin) {
  for (const double missing : {0.0, 0.1}) {
    const SearchCase test{
        .rows = Cloud({.rows = 100, .cols = 40, .offset = 1e5, .missing = missing}),
        .codebook = Cloud({.rows = 200, .cols = 40, .seed = 1, .offset = 1e5})};
    const Model model(test);
    int64_t survivors = 0;
    for (int64_t i = 0; i < test.rows.rows(); ++i) {
      const std::vector<Verdict> verdicts = model.Judge(test.rows.row(i));
      survivors += std::ranges::count_if(
          verdicts, [&](const Verdict& verdict) { return verdict.lower <= verdicts[0].cutoff; });
    }
    EXPECT_LT(survivors, 1.2 * test.rows.rows()) << missing;
  }
}

}  // namespace
}  // namespace som::testing
