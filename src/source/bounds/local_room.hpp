// Which work-groups keep within a kernel's local memory, as read from its OpenCL C.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/limits.hpp>

namespace weft::source::bounds {

class Interpreter;

/// What a launch gives a `local` parameter.
struct LocalSize {
  std::size_t count = 0;
  std::size_t element_bytes = 1;

  bool operator==(const LocalSize&) const = default;
};

class LocalMemoryUse {
 public:
  /// `text` is a whole program that a driver has accepted. No text is an error.
  LocalMemoryUse(std::string_view text, std::string kernel);
  LocalMemoryUse(LocalMemoryUse&&) noexcept;
  LocalMemoryUse& operator=(LocalMemoryUse&&) noexcept;
  ~LocalMemoryUse();

  /// Considers groups of up to `max_items`. Parameters that `arguments` leaves out limit nothing.
  geometry::LocalRoom room(std::span<const LocalSize> arguments, std::size_t max_items);

 private:
  std::string kernel_;
  /// One for each way in which a driver may preprocess the text.
  std::vector<std::unique_ptr<Interpreter>> readings_;
};

}  // namespace weft::source::bounds
