#include "runtime/capture.hpp"

#include <algorithm>

namespace weft::runtime {

Captures::Scope::Scope(Captures& captures, Capture& capture)
    : captures_{captures}, capture_{capture} {
  const std::lock_guard lock{captures.mutex_};
  captures.entries_.push_back({std::this_thread::get_id(), &capture});
  captures.is_empty_ = false;
}

Captures::Scope::~Scope() {
  const std::lock_guard lock{captures_.mutex_};
  std::erase_if(captures_.entries_, [&](const Entry& entry) { return entry.capture == &capture_; });
  captures_.is_empty_ = captures_.entries_.empty();
}

Capture* Captures::find() const {
  const std::lock_guard lock{mutex_};
  const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(),
                                       std::this_thread::get_id(), &Entry::thread);
  return found != entries_.rend() ? found->capture : nullptr;
}

}  // namespace weft::runtime
