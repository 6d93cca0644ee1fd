#pragma once

#include <functional>
#include <optional>
#include <string>

#include "layer/session.hpp"
#include "layer/subject.hpp"

namespace weft::layer {

/// What a driver made of clBuildProgram, clCompileProgram or clLinkProgram.
struct DriverResult {
  cl_int status = CL_SUCCESS;
  /// Null only after a link that failed.
  cl_program program = nullptr;
};

/// One of those three calls.
struct Step {
  enum class Kind { build, compile, link };

  Kind kind = Kind::build;
  /// May be null, as the application's.
  const char* options = nullptr;
  /// Reads the input as it is now.
  std::function<Subject()> describe{};
  /// Makes the application's call, with these options and no callback.
  std::function<DriverResult(const char* options)> call_driver{};
};

struct StepResult {
  /// After a hit its program is null, and the build has a stand-in.
  DriverResult driver{};
  Build build{};
};

/// By way of the cache if it has the result for every device, and else of the driver. Leaves a
/// record for each device.
StepResult run_step(const Session& session, const Step& step);

}  // namespace weft::layer
