#include "core/data/normalization.h"

#include <cmath>

#include "gmock/gmock.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

Normalization FitColumn(const MatrixOf<double>& column) {
  return FitNormalizations(column.view(), std::vector<int64_t>{0}, NormalizeMethod::kVar)[0];
}

std::vector<double> VarOf(const Json& values) { return FitColumn(ToMatrix(values))[0].parameters; }

TEST(Var, MatchesTheToolbox) {
  const Json file = ReferenceFile("normalisation");
  int count = 0;
  for (const Json& test_case : file["cases"]) {
    if (test_case["methods"] != Json::array({"var"})) continue;
    SCOPED_TRACE(test_case["id"]);
    ++count;
    const Json& out = test_case["out"];
    const Json& column = file["columns"][test_case["column"].get<std::string>()];
    const Normalization steps = FitColumn(ToMatrix(column));
    const auto expect = [&](auto function, const Json& input, const Json& output) {
      MatrixOf<double> values = ToMatrix(input);
      for (double& value : values.values()) value = function(steps, value);
      ExpectClose(values.view(), ToMatrix(output), 1e-7);
    };
    ExpectClose(ToMatrix(steps[0].parameters).view(), ToMatrix(out["params"][0]), 1e-7);
    expect(Normalize, column, out["done"]);
    expect(Normalize, test_case["new"], out["new_done"]);
    expect(Denormalize, test_case["undo_in"], out["undone"]);
  }
  EXPECT_GE(count, 5);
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
    WithThreads(1, [&] { alone = FitNormalizations(data.view(), slots, NormalizeMethod::kVar); });
    WithThreads(5, [&] { fitted = FitNormalizations(data.view(), slots, NormalizeMethod::kVar); });
    ASSERT_EQ(fitted, alone);

    MatrixOf<double> expected(rows, std::ssize(slots));
    for (size_t j = 0; j < slots.size(); ++j) {
      const std::vector<double> plain = PlainVar(data, slots[j]);
      ASSERT_THAT(fitted[j][0].parameters, ::testing::Pointwise(DoubleNear(1e-10), plain));
      for (int i = 0; i < rows; ++i) expected(i, j) = (data(i, slots[j]) - plain[0]) / plain[1];
    }
    ExpectClose(NormalizeColumns(data.view(), slots, fitted).view(), expected, 1e-7);
  }
}

TEST(Normalization, AChainIsUndoneInReverse) {
  const Normalization chain = {{NormalizeMethod::kVar, {1, 2}}, {NormalizeMethod::kVar, {3, 4}}};
  const MatrixOf<double> column(1, 1, 23);
  EXPECT_EQ(NormalizeColumns(column.view(), std::vector<int64_t>{0}, {&chain, 1})(0, 0), 2);
  EXPECT_EQ(Denormalize(chain, 2), 23);
}

}  // namespace
}  // namespace som::testing
