#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include <weft/cache_options.hpp>
#include <weft/device.hpp>
#include <weft/log.hpp>
#include <weft/program.hpp>
#include <weft/source.hpp>
#include <weft/spirv.hpp>

namespace weft {

namespace runtime {
struct ContextState;
}

/// See <weft/trace.hpp>.
struct TraceOptions {
  /// Gets all events, as the program runs. Making the context throws FileError if it cannot be
  /// written. If this is empty, WEFT_TRACE may name one.
  std::filesystem::path file{};
  /// About this much of the latest events' text stays in memory.
  std::size_t kept_bytes = std::size_t{16} << 20;
};

/// Where tuned values come from, besides the cache folder. See <weft/tuning.hpp>.
struct TuningOptions {
  /// Whether any are used. By default they are, unless WEFT_TUNING is "off".
  std::optional<bool> enabled{};
  /// Exported results that the application ships. One that cannot be read costs a warning.
  std::vector<std::filesystem::path> files{};
};

/// The processes that compile side by side for `build_async`, and for a queue's `prepare` and
/// `record`. What is left unset comes from the environment.
struct WorkerOptions {
  /// The most at once for a device. With 0, programs are compiled in this process, one at a time.
  /// By default WEFT_WORKERS, else as many as the cores and the memory allow.
  std::optional<std::size_t> count{};
  /// A compiler that takes longer over one program is stopped, and that build fails. By default
  /// WEFT_WORKER_TIMEOUT, in seconds, else 10 minutes.
  std::optional<std::chrono::duration<double>> timeout{};
  /// The absolute path of `weft-worker`. By default WEFT_WORKER_PROGRAM, else it is looked for.
  std::filesystem::path program{};
};

struct ContextOptions {
  CacheOptions cache{};
  LogOptions log{};
  /// Turns tracing on, and with it profiling on all queues that Weft makes.
  std::optional<TraceOptions> trace{};
  /// The most that the memory pool may hold, in use and idle together. By default the memory of
  /// the smallest device.
  std::optional<std::size_t> pool_bytes{};
  /// Whether the suite may use its `hopper` variants, which rest on behaviour that NVIDIA does not
  /// document. They are also off if WEFT_HOPPER is `off`.
  bool allow_hopper = true;
  TuningOptions tuning{};
  WorkerOptions workers{};
};

/// The state of the pool behind `Queue::allocate` and the suite's scratch memory.
struct PoolStats {
  std::size_t used_bytes = 0;
  std::size_t idle_bytes = 0;
  std::size_t peak_bytes = 0;
  std::size_t max_bytes = 0;
  /// Requests that were served from idle memory, and by the driver.
  std::size_t hits = 0;
  std::size_t misses = 0;
};

/// Devices of one platform that share buffers and programs. Threads may share it.
class WEFT_API Context : public detail::Handle<runtime::ContextState> {
 public:
  using Handle::Handle;
  explicit Context(const Device& device, const ContextOptions& options = {});
  explicit Context(const std::vector<Device>& devices, const ContextOptions& options = {});

  /// Wrap the application's own context: `retain` adds a reference, `take` takes the caller's.
  static Context retain(cl_context context, const ContextOptions& options = {});
  static Context take(cl_context context, const ContextOptions& options = {});

  const std::vector<Device>& devices() const;
  cl_context native() const;

  /// Builds for each device, from the cache if it can. Blocks. Throws BuildError.
  Program build(const Source& source, const BuildOptions& options = {}) const;
  /// Builds a module natively where the driver can, and else lowers it to OpenCL C; the record's
  /// notes say which. Throws BuildError, and InvalidArgument for a wrong constant.
  Program build(const Spirv& module, const SpirvOptions& options = {}) const;

  /// The same in the background. Several compile side by side, in worker processes; a compiler
  /// that crashes or hangs there gives a BuildError.
  PendingProgram build_async(Source source, BuildOptions options = {}) const;
  PendingProgram build_async(Spirv module, SpirvOptions options = {}) const;

  PoolStats pool_stats() const;
  /// Gives the pool's idle memory back to the driver, and lets go of the HostMemory that no command
  /// uses any more.
  void trim_pool() const;
};

}  // namespace weft
