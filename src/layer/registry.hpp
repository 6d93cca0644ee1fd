// What the layer knows of the application's programs and kernels.
//
// Every handle is the driver's own, so any call that the layer does not hook works on it, and a
// launch passes the layer by. After a hit the application's program stays unbuilt, and its kernels
// come from a *stand-in* that was made from the cached binary.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "layer/answers.hpp"
#include "program/launch_code.hpp"

namespace weft::layer {

/// What came of a program's last build, compilation or link. It does not change once published.
struct Build {
  struct OnDevice {
    cl_device_id device = nullptr;
    /// Empty unless it covers all that went into the binary.
    std::string key{};
    /// What the layer answers in the driver's place.
    Transcript transcript{};
  };

  std::vector<OnDevice> devices{};
  /// Null if the application's own program holds the code, or nothing does.
  cl::Program stand_in{};
  /// What the driver was given besides the application's options.
  std::string added_option{};
  /// Of a lowered module.
  std::vector<Signature> kernels{};
  /// Of a module that was compiled, to be lowered once it is linked.
  std::vector<std::uint32_t> object{};
  /// After `stand_in`, so that they are destroyed first.
  mutable std::vector<std::shared_ptr<program::LaunchCodeKeeper>> launch_code{};

  /// Also describes them in the transcript.
  void set_lowered_kernels(std::vector<Signature> lowered);

  const OnDevice* on(cl_device_id device) const;
  /// For a question that names no device. Null if the driver is to be asked.
  const Answer* find(const Question& question) const;
};

struct TrackedProgram {
  enum class Origin { source, binary, link, module, lowered_module };

  Origin origin = Origin::source;
  cl_context context = nullptr;
  /// The source, the module, or the digest of the binaries.
  std::string content{};
  /// Those in a binary that was fetched from a lowered module.
  std::vector<Signature> lowered_kernels{};

  // The registry's mutex guards the rest.
  std::map<cl_uint, std::string> spec_constants{};
  std::shared_ptr<const Build> build{};
  bool is_building = false;
  /// The application's. The driver sees one in all, until these and the kernels are gone.
  std::size_t references = 1;
  std::size_t kernels = 0;
};

struct TrackedKernel {
  cl_program program = nullptr;
  /// What the driver calls it.
  std::string symbol{};
  std::size_t references = 1;
};

/// No call of a driver is made under its mutex, since a driver may call the application back.
struct Registry {
  std::mutex mutex;
  std::unordered_map<cl_program, std::shared_ptr<TrackedProgram>> programs;
  std::unordered_map<cl_kernel, TrackedKernel> kernels;
  /// Once the process has begun to exit, the library's statics may be gone.
  bool has_closed = false;
};

/// Never destroyed: the application's statics may release their objects at any time.
Registry& registry();

/// A program as it is at one moment.
struct ProgramView {
  cl_program handle = nullptr;
  /// Null if the layer does not know it.
  std::shared_ptr<TrackedProgram> tracked{};
  std::shared_ptr<const Build> build{};

  bool has_stand_in() const { return build && build->stand_in.get() != nullptr; }
  /// The driver's program that holds the code.
  cl_program built() const { return has_stand_in() ? build->stand_in.get() : handle; }
};

ProgramView view_of(cl_program program);

/// Without a program if the layer does not know it.
TrackedKernel find_kernel(cl_kernel kernel);

/// What the application calls it.
std::string kernel_name(cl_kernel kernel);

/// Takes over the reference of a new program, which may be null, and gives it back.
cl_program track(cl_program program, TrackedProgram tracked);

/// Releases the program if neither the application nor a kernel refers to it.
void release_if_unused(cl_program program);

/// Saves what launches have compiled for programs that were never released, and builds no more.
void close_registry();

}  // namespace weft::layer
