#include "tests/core/support/reference.h"

#include <cmath>
#include <fstream>
#include <sstream>

#include "gtest/gtest.h"

namespace som::testing {
namespace {

MatrixOf<double> Iris(bool standardized) {
  MatrixOf<double> iris(150, 4);
  std::ifstream file(SOM_TEST_DATA "/iris.data");
  int64_t row = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    if (fields >> iris(row, 0) >> iris(row, 1) >> iris(row, 2) >> iris(row, 3) && ++row == 150)
      break;
  }
  EXPECT_EQ(row, 150);
  for (int64_t j = 0; standardized && j < 4; ++j) {
    double mean = 0;
    double squares = 0;
    for (int64_t i = 0; i < 150; ++i) mean += iris(i, j) / 150;
    for (int64_t i = 0; i < 150; ++i) squares += std::pow(iris(i, j) - mean, 2);
    for (int64_t i = 0; i < 150; ++i) iris(i, j) = (iris(i, j) - mean) / std::sqrt(squares / 149);
  }
  return iris;
}

template <typename E>
E EnumOf(const Json& test_case, const std::string& key, E fallback) {
  return EnumFromName<E>(test_case.value(key, NameOf(fallback))).value();
}

}  // namespace

Json ReferenceFile(const std::string& topic) {
  return Json::parse(std::ifstream(SOM_TEST_DATA "/" + topic + ".json"));
}

std::vector<Json> ReferenceCases(const std::string& topic, int expected_count) {
  std::vector<Json> cases = ReferenceFile(topic).at("cases");
  std::erase_if(cases, [](const Json& each) { return each.at("origin") == "toolbox_bug"; });
  EXPECT_EQ(std::ssize(cases), expected_count) << topic;
  return cases;
}

MatrixOf<double> ToMatrix(const Json& rows) {
  MatrixOf<double> matrix(std::ssize(rows), rows[0].is_array() ? std::ssize(rows[0]) : 1);
  for (int64_t i = 0; i < matrix.rows(); ++i) {
    for (int64_t j = 0; j < matrix.cols(); ++j) {
      const Json& value = rows[i].is_array() ? rows[i].at(j) : rows[i];
      matrix(i, j) = value.is_null() ? NAN : value.get<double>();
    }
  }
  return matrix;
}

MatrixOf<double> NamedMatrix(const std::string& name) {
  if (name == "iris" || name == "iris_var") return Iris(name == "iris_var");
  static const Json datasets = ReferenceFile("datasets");
  return ToMatrix(datasets.at(datasets.at("data").contains(name) ? "data" : "codebooks").at(name));
}

Table TableOf(const Json& test_case) {
  MatrixOf<double> data = NamedMatrix(test_case.at("data"));
  if (!test_case.contains("weights")) return Table::FromMatrix(std::move(data)).value();
  MatrixOf<double> weighted(data.rows(), data.cols() + 1);
  for (int64_t i = 0; i < data.rows(); ++i) {
    std::ranges::copy(data.row(i), weighted.row(i).begin());
    weighted(i, data.cols()) = test_case["weights"][i];
  }
  const RoleChoices roles{.weight = std::to_string(weighted.cols())};
  return Table::FromMatrix(std::move(weighted)).value().WithRoles(roles).value();
}

Grid GridOf(const Json& test_case) {
  std::vector<int32_t> sides = test_case.at("msize");
  sides.resize(3, 1);
  return Grid::Create({.size = {sides[0], sides[1], sides[2]},
                       .lattice = EnumOf(test_case, "lattice", Lattice::kRect),
                       .shape = EnumOf(test_case, "shape", Shape::kSheet)})
      .value();
}

Map MapOf(const Json& test_case, const std::string& key) {
  Map map{.codebook = Matrix::CopyOf(NamedMatrix(test_case.at(key)).view())};
  map.grid = test_case.contains("msize") ? GridOf(test_case)
                                         : GridOf({{"msize", {1, map.codebook.rows()}}});
  map.features.normalizations.resize(map.codebook.cols());
  map.measure.mask = test_case.value("mask", std::vector<double>());
  map.neighborhood.kind = EnumOf(test_case, "neigh", NeighborhoodKind::kGaussian);
  return map;
}

void ExpectClose(MatrixSpan<const double> actual, MatrixSpan<const double> expected,
                 double tolerance) {
  ASSERT_EQ(actual.rows(), expected.rows());
  ASSERT_EQ(actual.cols(), expected.cols());
  for (int64_t i = 0; i < actual.rows(); ++i) {
    for (int64_t j = 0; j < actual.cols(); ++j) {
      if (std::isnan(expected(i, j)) && std::isnan(actual(i, j))) continue;
      ASSERT_NEAR(actual(i, j), expected(i, j), tolerance * std::max(1.0, std::abs(expected(i, j))))
          << "at row " << i << ", column " << j;
    }
  }
}

void ExpectClose(MatrixView actual, MatrixSpan<const double> expected, double tolerance) {
  ExpectClose(MatrixOf<double>::CopyOf(actual).view(), expected, tolerance);
}

}  // namespace som::testing
