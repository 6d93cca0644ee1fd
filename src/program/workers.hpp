#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/worker_pool.hpp"
#include "program/frontend.hpp"

namespace weft::program {

/// The processes that compile for one context, since a driver compiles one program at a time within
/// a process. They never touch the cache's entries or records. Threads may share this.
class Workers {
 public:
  static Workers& of(runtime::ContextCore& context);

  explicit Workers(const runtime::ContextCore& context);

  /// How many may run at once for the device, if they can be started at all.
  std::size_t limit(const Device& device) const;
  std::chrono::duration<double> timeout() const { return timeout_; }

  /// What compiling here would give, loaded from its binary. A compiler's crash or hang is a failed
  /// compilation. Nothing if this process has to do the job itself.
  std::optional<Compiled> compile(const Target& target, const Job& job);

  /// The same, but loads nothing.
  std::optional<cache::Entry> run(const Target& target, const Job& job);

  /// To be held over a job that `compile` left to this process.
  std::unique_lock<std::mutex> wait_for_turn() { return std::unique_lock{own_compiler_}; }

  /// Those with a job finish it first.
  void dismiss();

 private:
  struct Team {
    std::string greeting;
    std::shared_ptr<base::WorkerPool> pool;
  };

  /// Null if there is no worker program.
  std::shared_ptr<base::WorkerPool> pool_for(const Target& target);

  base::Logger log_;
  std::optional<std::size_t> count_;
  std::size_t host_limit_;
  std::chrono::duration<double> timeout_;
  std::filesystem::path chosen_program_;

  std::mutex own_compiler_;
  std::mutex mutex_;
  /// Looked for at the first job.
  std::optional<std::filesystem::path> program_;
  std::map<cl_device_id, Team> teams_;
};

/// Tells a device from all others on this machine, in any process.
std::string device_identity(const Device& device);

Greeting greeting_for(const Target& target);

}  // namespace weft::program
