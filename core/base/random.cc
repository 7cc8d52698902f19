#include "core/base/random.h"

#include <sstream>

namespace som {

std::string Random::State() const {
  std::ostringstream text;
  text << engine_;
  return text.str();
}

bool Random::Restore(const std::string& state) {
  std::istringstream text(state);
  return !(text >> engine_).fail();
}

}  // namespace som
