#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace prometheus {
class Counter;
class Histogram;
}  // namespace prometheus

// The process's Prometheus metrics. No label's value comes from a client, so their number is fixed.
namespace som::server {

void CountProjectedRows(int64_t rows);

// The calls of one method.
class CallMetrics {
 public:
  explicit CallMetrics(std::string method);
  void Count(absl::StatusCode code, double seconds) const;

 private:
  std::string method_;
  prometheus::Counter* successes_;
  prometheus::Histogram* durations_;
};

// A figure that is read at each scrape. It is a counter if its name ends in _total.
struct Reading {
  std::string name;
  std::string help;
  std::function<int64_t()> read;
};

// Answers GET /metrics on HOST:PORT for as long as it lives.
class MetricsServer {
 public:
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Start(const std::string& address,
                                                              std::vector<Reading> readings);
  virtual ~MetricsServer() = default;
  virtual int port() const = 0;
};

}  // namespace som::server
