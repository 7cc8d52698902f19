#include "server/server.h"

#include <unistd.h>

#include <fstream>
#include <vector>

#include "core/base/parallel.h"
#include "grpcpp/health_check_service_interface.h"
#include "proto/address.h"
#include "proto/runtime.h"
#include "server/allowance.h"
#include "server/api/services.h"
#include "server/gate/tls.h"
#include "server/listeners.h"
#include "server/log.h"
#include "server/memory.h"

namespace som::server {
namespace {

int64_t ResidentBytes() {
  int64_t all_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

std::vector<Reading> ReadingsOf(Gate& gate, Scheduler& scheduler) {
  const auto jobs = [&](int64_t JobCounts::*figure) {
    return [&scheduler, figure] { return scheduler.Count().*figure; };
  };
  return {
      {"somd_open_calls", "Calls and streams in progress", [&] { return gate.CountOpenCalls(); }},
      {"somd_jobs_queued", "Jobs that wait", jobs(&JobCounts::queued)},
      {"somd_jobs_running", "Jobs that train", jobs(&JobCounts::running)},
      {"somd_jobs_succeeded_total", "Jobs that made a map", jobs(&JobCounts::succeeded)},
      {"somd_jobs_failed_total", "Jobs that failed", jobs(&JobCounts::failed)},
      {"somd_jobs_cancelled_total", "Jobs that were cancelled", jobs(&JobCounts::cancelled)},
      {"somd_trained_rows_total", "Rows times epochs", jobs(&JobCounts::rows_trained)},
      {"somd_memory_reserved_bytes", "For the running jobs", jobs(&JobCounts::memory_reserved)},
      {"somd_memory_limit_bytes", "The memory budget", MemoryLimit},
      {"somd_memory_held_bytes", "In large blocks, by calls, jobs and caches", MemoryHeld},
      {"process_resident_memory_bytes", "Resident memory, with mapped files", ResidentBytes},
  };
}

absl::StatusOr<std::unique_ptr<Gate>> MakeGate(const ServerOptions& options) {
  std::optional<Tokens> tokens;
  if (!options.access.token_file.empty()) {
    SOM_ASSIGN_OR_RETURN(tokens, Tokens::Read(options.access.token_file));
  }
  return std::make_unique<Gate>(std::move(tokens), options.limits);
}

}  // namespace

// In the order that they start.
struct Server::Parts {
  std::chrono::duration<double> drain_time{};
  std::unique_ptr<Gate> gate;
  std::shared_ptr<void> thread_limit;
  std::unique_ptr<Store> store;
  std::unique_ptr<Scheduler> scheduler;
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<MetricsServer> metrics;
  Listener calls;
  Listener health;
};

Server::Server() : parts_(std::make_unique<Parts>()) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  v1::KeepGrpcStarted();
  SOM_RETURN_IF_ERROR(CheckExposure(options));
  SOM_ASSIGN_OR_RETURN(const auto credentials, LoadCredentials(options.access));
  std::unique_ptr<Server> server(new Server);
  Parts& parts = *server->parts_;
  parts.drain_time = std::chrono::duration<double>(options.limits.drain_seconds);
  SOM_ASSIGN_OR_RETURN(parts.gate, MakeGate(options));

  const Allowance allowed = FindAllowance();
  const int threads = options.threads > 0 ? options.threads : allowed.threads;
  parts.thread_limit = LimitThreads(threads);
  SetMemoryLimit(options.memory_limit > 0 ? options.memory_limit : allowed.memory_bytes);

  SOM_ASSIGN_OR_RETURN(std::unique_ptr<Folder> folder, Folder::Open(options.data_dir));
  parts.store = std::make_unique<Store>(std::move(folder));
  SchedulerOptions jobs = options.jobs;
  jobs.threads = threads;
  jobs.memory_limit = MemoryForJobs();
  SOM_ASSIGN_OR_RETURN(parts.scheduler, Scheduler::Start(*parts.store, jobs));
  parts.services = MakeServices(*parts.store, *parts.scheduler, threads);

  LogFields facts = {
      {"version", SOM_VERSION}, {"threads", threads}, {"memory_limit", MemoryLimit()}};
  if (const std::string& address = options.metrics_listen; !address.empty()) {
    SOM_ASSIGN_OR_RETURN(parts.metrics,
                         MetricsServer::Start(address, ReadingsOf(*parts.gate, *parts.scheduler)));
    facts.emplace_back("metrics", absl::StrFormat("%s:%d", HostOf(address), parts.metrics->port()));
  }
  SOM_ASSIGN_OR_RETURN(parts.calls,
                       ListenForCalls(options, credentials, *parts.gate, parts.services));
  if (!options.health_listen.empty()) {
    SOM_ASSIGN_OR_RETURN(parts.health, ListenForHealth(options.health_listen));
    facts.emplace_back("health", parts.health.address);
  }
  facts.emplace(facts.begin(), "address", parts.calls.address);
  LogInfo("listening", facts);
  return server;
}

Server::~Server() {
  const auto now = std::chrono::system_clock::now();
  const auto& health = parts_->health.grpc;
  if (health) health->GetHealthCheckService()->Shutdown();
  if (const auto& calls = parts_->calls.grpc) {
    calls->GetHealthCheckService()->Shutdown();
    parts_->gate->Drain();
    calls->Shutdown(now + std::chrono::ceil<std::chrono::milliseconds>(parts_->drain_time));
  }
  if (health) health->Shutdown(now);
}

const std::string& Server::address() const { return parts_->calls.address; }

bool Server::HasUnfinishedJobs() const { return parts_->scheduler->CountUnfinished() > 0; }

}  // namespace som::server
