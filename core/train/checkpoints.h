#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "core/io/bytes.h"

namespace som {

// Where a training keeps its state, so that a later one of the same table, options and start can go
// on from there and end with the same bytes. Train calls it from its own thread.
class Checkpoints {
 public:
  using Writer = absl::FunctionRef<absl::Status(ByteSink)>;

  virtual ~Checkpoints() = default;

  // What to go on from. If it is damaged or does not fit, the training fails with DATA_LOSS.
  virtual std::optional<Bytes> Last() = 0;

  // Asked after each epoch of batch training, and every few rows of the others.
  virtual bool Due() = 0;

  // Called when one is due or the training is stopped, if it has advanced since the last one.
  virtual void Save(Writer write) = 0;
};

}  // namespace som
