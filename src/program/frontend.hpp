#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <weft/build_record.hpp>

#include "cache/store.hpp"
#include "program/job.hpp"
#include "runtime/context.hpp"

namespace weft::program {

struct DeviceProgram;

/// The device that a program is being built for.
struct Target {
  runtime::ContextCore& context;
  const Device& device;
};

/// The outcome of a compilation. `program` is null if it failed. `entry` lacks only the names for
/// listings and, unless it comes from a worker, the binary. The caller adds those.
struct Compiled {
  cl::Program program{};
  cache::Entry entry{};
};

/// What is known of an input before anything is compiled.
struct Input {
  std::string name{};
  /// All that can change the binary, apart from the device, the driver and `flags`.
  std::vector<KeyPart> key_parts{};
  /// For clBuildProgram, also when it loads the binary.
  std::vector<std::string> flags{};
  /// For the record.
  std::vector<std::string> options{};
  std::vector<std::string> files{};
  /// Why the cache must not be used. Empty if it may be.
  std::string uncertain{};
  /// Found on the host, with their final places. An error among them fails the build.
  std::vector<Diagnostic> diagnostics{};
};

/// One kind of input: OpenCL C, C++, CUDA-style source or SPIR-V. Describing the input should be
/// cheap, since a hit needs no more; the real work belongs in `compile`.
class Frontend {
 public:
  virtual ~Frontend() = default;

  virtual const Input& input() const = 0;
  virtual Compiled compile(const Target& target) const = 0;
  /// The same compilation, for a worker.
  virtual Job job() const = 0;
  /// Gives a diagnostic of an entry its place in the user's files.
  virtual Diagnostic locate(Diagnostic diagnostic) const { return diagnostic; }
};

/// Builds for each device of the context: input, key, cache or driver, record. Throws BuildError.
Program build(const Context& context, const Frontend& frontend);

/// The same for an input that differs from device to device.
Program build(const Context& context,
              const std::function<std::unique_ptr<Frontend>(const Device&)>& frontend_for);

/// A program that only one of the context's devices can launch, since its text is for that one.
/// Not for users: most of Program's and Kernel's accessors concern the first device.
Program build_for(const Context& context, const Device& device, const Frontend& frontend);

/// One device's part of a program.
DeviceProgram build(const Target& target, const Frontend& frontend);

}  // namespace weft::program
