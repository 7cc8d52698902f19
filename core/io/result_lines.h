#pragma once

#include <memory>

#include "core/io/result_writer.h"

// The formats that have a line of text for each row.
namespace som {

std::unique_ptr<ResultWriter> MakeCsvWriter();
std::unique_ptr<ResultWriter> MakeJsonLinesWriter();

}  // namespace som
