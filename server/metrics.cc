#include "server/metrics.h"

#include <utility>

#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace som::server {
namespace {

struct Families {
  using Counters = prometheus::Family<prometheus::Counter>;

  Counters& NewCounters(const std::string& name, const std::string& help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }

  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  Counters& calls = NewCounters("somd_calls_total", "Calls that have ended");
  prometheus::Counter& projected_rows =
      NewCounters("somd_projected_rows_total", "Rows projected onto a map").Add({});
  prometheus::Family<prometheus::Histogram>& durations = prometheus::BuildHistogram()
                                                             .Name("somd_call_duration_seconds")
                                                             .Help("How long calls took")
                                                             .Register(*registry);
};

Families& All() {
  static Families families;
  return families;
}

class Readings final : public prometheus::Collectable {
 public:
  explicit Readings(std::vector<Reading> readings) : readings_(std::move(readings)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    for (const Reading& reading : readings_) {
      prometheus::ClientMetric metric;
      metric.gauge.value = metric.counter.value = static_cast<double>(reading.read());
      const auto type = reading.name.ends_with("_total") ? prometheus::MetricType::Counter
                                                         : prometheus::MetricType::Gauge;
      families.push_back({reading.name, reading.help, type, {metric}});
    }
    return families;
  }

 private:
  std::vector<Reading> readings_;
};

class Exposer final : public MetricsServer {
 public:
  Exposer(const std::string& address, std::vector<Reading> readings)
      : readings_(std::make_shared<Readings>(std::move(readings))),
        exposer_(std::vector<std::string>{"listening_ports", address, "num_threads", "4",
                                          "request_timeout_ms", "5000"}),
        port_(exposer_.GetListeningPorts().at(0)) {
    exposer_.RegisterCollectable(All().registry);
    exposer_.RegisterCollectable(readings_);
  }

  int port() const override { return port_; }

 private:
  std::shared_ptr<Readings> readings_;
  prometheus::Exposer exposer_;
  int port_;
};

}  // namespace

void CountProjectedRows(int64_t rows) { All().projected_rows.Increment(static_cast<double>(rows)); }

CallMetrics::CallMetrics(std::string method)
    : method_(std::move(method)),
      successes_(&All().calls.Add({{"method", method_}, {"code", "OK"}})),
      durations_(&All().durations.Add(
          {{"method", method_}},
          prometheus::Histogram::BucketBoundaries{0.0001, 0.00025, 0.001, 0.0025, 0.005, 0.01,
                                                  0.025, 0.1, 0.25, 1, 2.5, 10, 60})) {}

void CallMetrics::Count(absl::StatusCode code, double seconds) const {
  durations_->Observe(seconds);
  if (code == absl::StatusCode::kOk) {
    successes_->Increment();
  } else {
    All().calls.Add({{"method", method_}, {"code", absl::StatusCodeToString(code)}}).Increment();
  }
}

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(const std::string& address,
                                                                    std::vector<Reading> readings) {
  // The HTTP server would take a port alone to mean every interface.
  if (address.find(':') == std::string::npos) {
    return Invalid("--metrics-listen takes HOST:PORT, such as 127.0.0.1:9464, not %s", address);
  }
  try {
    return std::make_unique<Exposer>(address, std::move(readings));
  } catch (const std::exception&) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "cannot listen on %s; it is in use or not valid, so choose another --metrics-listen",
        address));
  }
}

}  // namespace som::server
