#include "client/cli/interrupt.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "client/retry.h"

namespace som::cli {
namespace {

// A signal handler may do no more than touch these.
sem_t woken;
std::atomic<bool> interrupted = false;

void CatchOneInterrupt() {
  struct sigaction action {};
  action.sa_handler = [](int) {
    interrupted = true;
    sem_post(&woken);
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace

CancelOnInterrupt::CancelOnInterrupt() { sem_init(&woken, 0, 0); }

CancelOnInterrupt::~CancelOnInterrupt() { sem_post(&woken); }

client::Source CancelOnInterrupt::HoldBackAfter(client::Source last_rows) {
  const bool repeatable = last_rows.repeatable();
  auto send = [rows = std::move(last_rows)](client::Source::Sink sink) {
    return rows.Send([&](v1::Rows& part) {
      if (!part.more()) CatchOneInterrupt();
      return sink(part);
    });
  };
  return client::Source(std::move(send), repeatable);
}

void CancelOnInterrupt::Cover(const client::Client& client, int64_t job) {
  canceller_ = std::jthread([client, job] {
    while (sem_wait(&woken) != 0) continue;
    if (!interrupted) return;
    client::RideOut(client, [&](bool&) { return client.CancelJob(job).status(); }).IgnoreError();
  });
}

}  // namespace som::cli
