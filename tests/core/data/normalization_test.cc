#include "core/data/normalization.h"

#include <cmath>

#include "gmock/gmock.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

using Chain = std::vector<NormalizeChoice>;
using enum NormalizeMethod;

Normalization FitColumn(const Json& values, const Chain& chain) {
  return FitNormalizations(ToMatrix(values).view(), std::vector<int64_t>{0}, chain)[0];
}

std::vector<double> VarOf(const Json& values) { return FitColumn(values, {{kVar}})[0].parameters; }

double Forward(const Normalization& steps, double value) {
  Normalize(steps, {&value, 1});
  return value;
}

Matrix Normalized(MatrixView data, std::span<const int64_t> slots,
                  std::span<const Normalization> fitted) {
  Matrix out(data.rows(), std::ssize(slots));
  EXPECT_TRUE(NormalizeColumns(data, slots, fitted, out));
  return out;
}

TEST(Normalization, MatchesTheToolbox) {
  const Json columns = ReferenceFile("normalisation")["columns"];
  for (const Json& test_case : ReferenceCases("normalisation", 41)) {
    SCOPED_TRACE(test_case["id"]);
    const Json& out = test_case["out"];
    const Json& column = columns[test_case["column"].get<std::string>()];
    Chain chain;
    for (const std::string name : test_case["methods"]) {
      chain.push_back({EnumFromName<NormalizeMethod>(name).value()});
    }
    const Normalization steps = FitColumn(column, chain);
    for (size_t i = 0; i < chain.size(); ++i) {
      ExpectClose(ToMatrix(steps[i].parameters).view(), ToMatrix(out["params"][i]), 1e-7);
    }
    const auto expect = [&](auto function, const Json& input, const Json& output) {
      MatrixOf<double> values = ToMatrix(input);
      for (double& value : values.values()) value = function(steps, value);
      ExpectClose(values.view(), ToMatrix(output), 1e-7);
    };
    expect(Forward, column, out["done"]);
    expect(Forward, test_case["new"], out["new_done"]);
    expect(Denormalize, test_case["undo_in"], out["undone"]);
    expect([](auto& fitted, double x) { return Denormalize(fitted, Forward(fitted, x)); }, column,
           out["round_trip"]);
  }
}

TEST(Normalization, ArcsinhDividesByItsCofactor) {
  const Normalization steps = FitColumn({1, 2}, {{kArcsinh, 150}});
  for (const double value : {-1e200, -3000.0, -1e-3, 0.0, 1.0, 262'144.0, 1e200}) {
    const double expected = std::asinh(value / 150);
    EXPECT_NEAR(Forward(steps, value), expected, 1e-14 * std::abs(expected));
    EXPECT_NEAR(Denormalize(steps, expected), value, 1e-12 * std::abs(value));
  }
}

TEST(Normalization, EveryMethodRisesAndStaysFiniteFarOutsideWhatWasFitted) {
  const Json columns = ReferenceFile("normalisation")["columns"];
  for (const NormalizeMethod method : {kVar, kRange, kLog, kLogistic, kHistD, kHistC, kArcsinh}) {
    for (const Json& column : {columns["continuous"], columns["constant"], columns["heavy_top"],
                               Json{nullptr, nullptr}, Json{1e17, 1e17}}) {
      SCOPED_TRACE(NameOf(method) + column.dump());
      const Normalization steps = FitColumn(column, {{method}});
      ASSERT_TRUE(IsValid(steps));
      EXPECT_TRUE(std::isnan(Forward(steps, NAN)));
      double before = -INFINITY;
      for (const double value : {-1e30, -1e4, -0.92, -0.9, 0.0, 3.0, 4.0, 13.0, 1e4, 1e30}) {
        const double result = Forward(steps, value);
        EXPECT_TRUE(std::isfinite(result)) << value;
        EXPECT_GE(result, std::exchange(before, result)) << value;
        EXPECT_TRUE(std::isfinite(Denormalize(steps, std::clamp(value, -50.0, 50.0)))) << value;
      }
    }
  }
}

TEST(Normalization, LogGoesOnSmoothlyBelowItsDomainAndIsUndoneThere) {
  const Normalization steps = FitColumn({100, 200}, {{kLog}});
  EXPECT_NEAR(Forward(steps, 99.01 - 1e-9), std::log(0.01), 1e-6);
  EXPECT_NEAR(Forward(steps, 99), std::log(0.005), 1e-9);
  for (const double value : {99.005, 99.0, 3.0, -1e6}) {
    EXPECT_NEAR(Denormalize(steps, Forward(steps, value)), value, 1e-7);
  }
}

TEST(Normalization, HistogramsCopeWithTooFewValues) {
  EXPECT_EQ(Forward(FitColumn({4, 4}, {{kHistD}}), 4), 0);
  const Json heavy_top = ReferenceFile("normalisation")["columns"]["heavy_top"];
  EXPECT_THAT(FitColumn(heavy_top, {{kHistC}})[0].parameters, ElementsAre(1, 12));
}

TEST(Normalization, ChainsOnWholeTablesAgreeWithOneColumnAtATimeAtAnyThreadCount) {
  const Matrix data = Cloud({.rows = 4500, .cols = 5, .offset = 20, .missing = 0.05});
  const std::vector<int64_t> slots = {4, 0, 2};
  for (const Chain& chain : {Chain{{kRange}}, Chain{{kLog}, {kVar}}, Chain{{kArcsinh}, {kHistC}},
                             Chain{{kHistD}, {kLogistic}, {kRange}}}) {
    std::vector<Normalization> alone;
    std::vector<Normalization> fitted;
    WithThreads(1, [&] { alone = FitNormalizations(data.view(), slots, chain); });
    WithThreads(5, [&] { fitted = FitNormalizations(data.view(), slots, chain); });
    ASSERT_EQ(fitted, alone);
    MatrixOf<double> expected(data.rows(), 3);
    for (int j = 0; j < 3; ++j) {
      Json column;
      for (int64_t i = 0; i < data.rows(); ++i) column.push_back(data(i, slots[j]));
      const Normalization steps = FitColumn(column, chain);
      for (int64_t i = 0; i < data.rows(); ++i) expected(i, j) = Forward(steps, data(i, slots[j]));
    }
    ForEachSimdTarget([&] { ExpectClose(Normalized(data, slots, fitted).view(), expected, 1e-7); });
  }
}

TEST(Var, SmallDifferencesSurviveALargeOffset) {
  EXPECT_THAT(VarOf({1e9 + 0.001, 1e9 + 0.002, 1e9 + 0.003}),
              ElementsAre(DoubleNear(1e9 + 0.002, 1e-6), DoubleNear(0.001, 1e-7)));
}

TEST(Var, AColumnWithoutSpreadGetsExactlyOne) {
  EXPECT_THAT(VarOf(std::vector(5000, 0.1)), ElementsAre(0.1, 1));
  EXPECT_THAT(VarOf({nullptr, 7.3, nullptr}), ElementsAre(7.3, 1));
  EXPECT_THAT(VarOf({nullptr, nullptr}), ElementsAre(0, 1));
}

// The textbook's two passes.
std::vector<double> PlainVar(MatrixView rows, int64_t col) {
  std::vector<double> known;
  for (int64_t i = 0; i < rows.rows(); ++i) {
    if (!std::isnan(rows(i, col))) known.push_back(rows(i, col));
  }
  double mean = 0;
  for (const double value : known) mean += value / std::ssize(known);
  double variance = 0;
  for (const double value : known) variance += std::pow(value - mean, 2) / (std::ssize(known) - 1);
  return {mean, std::sqrt(variance)};
}

TEST(Var, TallAndWideTablesAgreeWithTwoPassesAtAnyThreadCount) {
  for (const auto& [rows, cols] : {std::pair(9001, 7), std::pair(21, 1301)}) {
    const Matrix data = Cloud({.rows = rows, .cols = cols, .offset = 100, .missing = 0.05});
    std::vector<int64_t> slots;
    for (int64_t col = 0; col < cols; col += col == 2 ? 2 : 1) slots.push_back(col);
    std::vector<Normalization> alone;
    std::vector<Normalization> fitted;
    WithThreads(1, [&] { alone = FitNormalizations(data.view(), slots, Chain{{kVar}}); });
    WithThreads(5, [&] { fitted = FitNormalizations(data.view(), slots, Chain{{kVar}}); });
    ASSERT_EQ(fitted, alone);

    MatrixOf<double> expected(rows, std::ssize(slots));
    for (size_t j = 0; j < slots.size(); ++j) {
      const std::vector<double> plain = PlainVar(data, slots[j]);
      ASSERT_THAT(fitted[j][0].parameters, ::testing::Pointwise(DoubleNear(1e-10), plain));
      for (int i = 0; i < rows; ++i) expected(i, j) = (data(i, slots[j]) - plain[0]) / plain[1];
    }
    ExpectClose(Normalized(data, slots, fitted).view(), expected, 1e-7);
  }
}

TEST(Normalization, AChainIsUndoneInReverse) {
  const Normalization chain = {{NormalizeMethod::kVar, {1, 2}}, {NormalizeMethod::kVar, {3, 4}}};
  const Matrix column(1, 1, 23);
  EXPECT_EQ(Normalized(column, std::vector<int64_t>{0}, {&chain, 1})(0, 0), 2);
  EXPECT_EQ(Denormalize(chain, 2), 23);
}

}  // namespace
}  // namespace som::testing
