#include "core/io/archive_parts.h"

namespace som {

void WriteFeatures(const FeatureSpace& space, ContainerWriter& file) {
  std::vector<uint32_t> step_counts;
  std::vector<NormalizeMethod> methods;
  std::vector<uint32_t> parameter_counts;
  std::vector<double> parameters;
  for (const Normalization& steps : space.normalizations) {
    step_counts.push_back(steps.size());
    for (const NormalizeStep& step : steps) {
      methods.push_back(step.method);
      parameter_counts.push_back(step.parameters.size());
      parameters.insert(parameters.end(), step.parameters.begin(), step.parameters.end());
    }
  }
  file.AddStrings("names", {space.names.begin(), space.names.end()});
  file.Add("step_counts", step_counts);
  file.AddEnums("methods", methods);
  file.Add("parameter_counts", parameter_counts);
  file.Add("parameters", parameters);
}

absl::StatusOr<FeatureSpace> ReadFeatures(const ContainerReader& file) {
  FeatureSpace space;
  SOM_ASSIGN_OR_RETURN(space.names, file.Strings("names"));
  SOM_ASSIGN_OR_RETURN(const auto methods, file.Enums<NormalizeMethod>("methods"));
  SOM_ASSIGN_OR_RETURN(const auto step_counts, ReadCounts(file, "step_counts", methods.size()));
  SOM_ASSIGN_OR_RETURN(const auto parameters, file.Array<double>("parameters"));
  SOM_ASSIGN_OR_RETURN(const auto sizes, ReadCounts(file, "parameter_counts", parameters.size()));
  if (sizes.size() != methods.size()) return ContainerReader::Damaged("parameter_counts");
  space.normalizations.reserve(step_counts.size());
  size_t index = 0;
  auto parameter = parameters.begin();
  for (const uint32_t count : step_counts) {
    Normalization& steps = space.normalizations.emplace_back(count);
    for (NormalizeStep& step : steps) {
      step = {methods[index], {parameter, parameter + sizes[index]}};
      parameter += sizes[index++];
    }
    if (!IsValid(steps)) return ContainerReader::Damaged("parameters");
  }
  return space;
}

}  // namespace som
