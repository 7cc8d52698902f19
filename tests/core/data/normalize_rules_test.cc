#include "core/train/train.h"
#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;
using enum NormalizeMethod;

Table Rows() { return Read("a,kind,b,c\n1,u,10,5\n3,v,30,6\n5,u,20,7\n"); }

TEST(NormalizeRules, EachColumnGetsItsOwnChainAndTheRestTheSimpleMethod) {
  const TrainOptions options{
      .normalize = kRange,
      .normalize_rules = {{{"4"}, {{kArcsinh, 150}, {kNone}, {kHistD}}}, {{"a"}, {{kLog}}}}};
  const std::vector<Normalization> fitted =
      Train(Rows(), options).value().map.features.normalizations;
  EXPECT_EQ(fitted[0], (Normalization{{kLog, {1}}}));
  EXPECT_EQ(fitted[1], (Normalization{{kRange, {10, 20}}}));
  ASSERT_EQ(fitted[2].size(), 2);
  EXPECT_NEAR(fitted[2][1].parameters[1], std::asinh(6.0 / 150), 1e-15);
}

TEST(NormalizeRules, ARuleWithoutColumnsIsForThoseThatNoOtherNames) {
  const std::vector<NormalizeRule> rules = {{{"b"}, {{kNone}}}, {{}, {{kLog}}}};
  EXPECT_EQ(FitFeatureSpace(Rows(), kVar, rules).value().normalizations,
            (std::vector<Normalization>{{{kLog, {1}}}, {}, {{kLog, {5}}}}));
}

TEST(NormalizeRules, RefusalsComeBeforeTrainingAndNameTheCause) {
  const auto refusal = [](std::vector<NormalizeRule> rules) {
    return CheckTraining(Rows(), {.normalize_rules = std::move(rules)}, {}).ToString();
  };
  EXPECT_THAT(refusal({{{"z"}, {{kLog}}}}), HasSubstr("there is no column \"z\""));
  EXPECT_THAT(refusal({{{"kind"}, {{kLog}}}}), HasSubstr("is not a feature"));
  EXPECT_THAT(refusal({{{"a"}, {{kLog}}}, {{"1"}, {{kVar}}}}), HasSubstr("twice for column \"a\""));
  EXPECT_THAT(refusal({{{}, {{kLog}}}, {{}, {{kVar}}}}), HasSubstr("twice for all columns"));
  EXPECT_THAT(refusal({{{}, {{kArcsinh, 0}}}}), HasSubstr("cofactor"));
  EXPECT_THAT(refusal({{{"a"}, {}}}), HasSubstr("1 to 16 methods"));
}

}  // namespace
}  // namespace som::testing
