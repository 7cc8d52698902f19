#pragma once

#include <cstdint>
#include <thread>

#include "client/client.h"

namespace som::cli {

// Makes Ctrl-C cancel a job. A second Ctrl-C ends the program as usual. One to a process.
class CancelOnInterrupt {
 public:
  CancelOnInterrupt();
  ~CancelOnInterrupt();

  // The same rows. Until their last part, Ctrl-C ends the program, and with it the request. From
  // then on there may be a job, so Ctrl-C is held back until its id is known.
  static client::Source HoldBackAfter(client::Source last_rows);

  void Cover(const client::Client& client, int64_t job);

 private:
  std::jthread canceller_;
};

}  // namespace som::cli
