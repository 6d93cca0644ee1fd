#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <weft/queue.hpp>

#include "base/lru_map.hpp"
#include "dispatch/plan.hpp"

namespace weft::dispatch {

/// What a step's program is built from.
Source source_of(const Step& step);
BuildOptions options_of(const Step& step);
/// The same for all the steps that share a build.
std::string program_key_of(const Step& step);

/// The suite's programs in one context, with the kernels that plans share. Threads may share it.
class ProgramCache {
 public:
  using Build = std::function<Program(const Context&, const Source&, const BuildOptions&)>;

  /// Builds the step's program unless it is here. It is for the queue's device alone, as its plan
  /// is.
  Kernel kernel_for(const Queue& queue, const Step& step);

  /// The same, but if the program does not build this gives nothing, and the next call gets the
  /// error without compiling again.
  std::optional<Kernel> build_ahead(const Queue& queue, const Step& step);

  /// Drops programs that no plan launches, the least recently used first, and says whether that
  /// left no more than `count`.
  bool shrink_to(std::size_t count);

  /// Sends the suite's sources another way than `Context::build`, such as through SPIR-V. To be
  /// called before the first operation.
  void set_build(Build build) { build_ = std::move(build); }

 private:
  struct Built {
    /// Held while it is built, so that other threads wait for that build.
    std::mutex building{};
    std::optional<Program> program{};
    std::exception_ptr failure{};
    std::map<std::string, Kernel> kernels{};
  };

  /// `appendix` is source to follow the file's own.
  std::shared_ptr<Built> place_of(const Queue& queue, const Step& step,
                                  const std::string& appendix = {});
  std::shared_ptr<Built> program_for(const Queue& queue, const Step& step,
                                     const std::string& appendix = {});

  Build build_;
  std::mutex mutex_;
  base::LruMap<std::string, std::shared_ptr<Built>> programs_;
};

}  // namespace weft::dispatch
