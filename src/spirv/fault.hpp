#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <weft/spirv.hpp>

namespace weft::spirv {

/// What the layer throws inside itself. The code that finds a fault seldom knows where it is: the
/// place is added on the way out, and `reporting_faults` adds the module's name.
struct Fault : std::exception {
  explicit Fault(std::string problem, std::string advice = {})
      : problem{std::move(problem)}, advice{std::move(advice)} {}

  const char* what() const noexcept override { return problem.c_str(); }
  std::string placed_problem() const { return place.empty() ? problem : problem + ", at " + place; }

  std::string problem;
  std::string advice;
  std::string place;
  /// In the source, if the module has line numbers.
  std::string file;
  std::size_t line = 0;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Fault{fmt::vformat(format, fmt::make_format_args(args...))};
}

/// For what is valid SPIR-V, but has no faithful form in OpenCL C.
[[noreturn]] inline void refuse(std::string_view what) {
  throw Fault{fmt::format("cannot lower {} to OpenCL C", what),
              "use a device whose driver takes SPIR-V, or change the kernel"};
}

/// Runs `action`, and turns its Fault into the public error.
template <class Action>
auto reporting_faults(std::string_view module_name, Action&& action) {
  try {
    return action();
  } catch (const Fault& fault) {
    throw SpirvError{fmt::format("{}: {}", module_name, fault.placed_problem()), fault.advice};
  }
}

}  // namespace weft::spirv
