#pragma once

#include <string>

#include "client/cli/command.h"

// The API's resources, told to people. Each stays short however large the resource is.
namespace som::cli {

std::string DescribeDataset(const v1::Dataset& dataset);
std::string DescribeDatasets(const v1::ListDatasetsResponse& list);
std::string DescribeJob(const v1::Job& job);
std::string DescribeJobs(const v1::ListJobsResponse& list);
std::string DescribeMap(const v1::Map& map);
std::string DescribeMaps(const v1::ListMapsResponse& list);
std::string DescribeQuality(const v1::Quality& quality);

// These two are whole, with a line for each.
std::string DescribeColumns(const v1::Columns& columns);
std::string DescribeHistory(const v1::History& history);

// NAME@NUMBER.
std::string RevisionName(const v1::Map& map);

}  // namespace som::cli
