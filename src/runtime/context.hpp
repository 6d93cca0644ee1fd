#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <weft/context.hpp>

#include "base/log.hpp"
#include "cache/store.hpp"
#include "device/device.hpp"
#include "runtime/keeper.hpp"
#include "runtime/pool.hpp"
#include "runtime/trace/recorder.hpp"

namespace weft::runtime {

/// What buffers and programs keep alive.
struct ContextCore {
  ContextCore(cl::Context handle, std::vector<Device> devices, const ContextOptions& options);

  /// The device's place in `devices`. Throws InvalidArgument if it is not one of them.
  std::size_t index_of(const Device& device) const;

  cl::Context handle;
  std::vector<Device> devices;
  base::Logger log;
  cache::Store cache;
  Pool pool;
  Keeper keeper{log};
  /// Null unless tracing is on.
  std::unique_ptr<trace::Recorder> trace;
  ContextOptions options;
  std::once_flag workers_made;
  std::shared_ptr<void> workers;
};

/// What contexts and queues keep alive. The suite's plans hold programs, which hold the core: were
/// they in the core, it would own itself.
struct ContextState {
  std::shared_ptr<ContextCore> core;
  std::once_flag features_made;
  std::shared_ptr<void> features;
  std::once_flag suite_made;
  std::shared_ptr<void> suite;
  std::once_flag tuning_made;
  std::shared_ptr<void> tuning;
};

inline const std::shared_ptr<ContextCore>& core_of(const Context& context) {
  return context.state()->core;
}

}  // namespace weft::runtime
