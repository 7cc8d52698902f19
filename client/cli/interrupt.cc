#include "client/cli/interrupt.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <utility>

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
  return client::Source([rows = std::move(last_rows)](client::Source::Sink sink) {
    return rows.Send([&](v1::Rows& part) {
      if (!part.more()) CatchOneInterrupt();
      return sink(part);
    });
  });
}

void CancelOnInterrupt::Cover(const client::Client& client, int64_t job) {
  canceller_ = std::jthread([client, job] {
    while (sem_wait(&woken) != 0) continue;
    if (interrupted) client.CancelJob(job).IgnoreError();
  });
}

}  // namespace som::cli
