#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "layer/registry.hpp"
#include "program/frontend.hpp"

namespace weft::layer {

/// The library's view of some devices of the application's context. It lasts for one call, so that
/// it holds no reference that the application could see.
class Session {
 public:
  Session(cl_context context, std::span<const cl_device_id> devices);

  /// Nothing, with a warning, if Weft cannot read the devices. The call is then the driver's alone.
  static std::optional<Session> open(cl_context context, std::span<const cl_device_id> devices);

  const Context& context() const { return context_; }
  runtime::ContextCore& core() const { return *runtime::core_of(context_); }
  std::size_t size() const { return core().devices.size(); }
  program::Target target(std::size_t index) const { return {core(), core().devices[index]}; }

  /// One program for all the devices from a binary for each, or null if the driver refuses them.
  /// An executable is built with the options.
  cl::Program load(std::span<const std::string> binaries, bool is_executable,
                   const char* options) const;

  /// Completes a record, publishes it, and counts it for `weft exec`.
  void publish(BuildRecord record, std::string_view source) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<cl_device_id> devices_;
  Context context_;
};

void add_to_tally(const BuildRecord& record);

std::vector<cl_device_id> devices_of(cl_program program);
std::vector<cl_device_id> devices_of(cl_context context);

cl_program_binary_type binary_type_of(cl_program program, cl_device_id device);

}  // namespace weft::layer
