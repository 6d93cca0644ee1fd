#pragma once

#include <unordered_map>

#include "dispatch/executor.hpp"
#include "graph/command.hpp"

namespace weft::graph {

/// Turns the calls of `Queue::record` into commands.
class Recorder final : public dispatch::Capture {
 public:
  explicit Recorder(const Queue& queue) : queue_{queue} {}

  Event call(const dispatch::Call& call, const dispatch::PlanKey& key) override;
  Event launch(const Kernel& kernel, const Geometry& geometry,
               std::span<const Argument> arguments) override;
  Event fill(const RawBuffer& buffer, std::span<const std::byte> pattern) override;
  Event copy(const RawBuffer& from, const RawBuffer& to) override;
  Event other(std::string_view name, runtime::Enqueue enqueue) override;
  void wait(std::string_view call) override { refuse(call); }
  [[noreturn]] void refuse(std::string_view call) const override;
  Event mark() const override;

  Recording finish() &&;

 private:
  Event add(std::string name, decltype(Command::work) work);
  std::size_t storage_of(const runtime::BufferState& buffer);
  BufferRef refer_to(const RawBuffer& buffer);
  /// Lets go of the fresh allocations that only the recording still holds. They are temporaries,
  /// and their memory returns to the pool as it would after plain calls.
  void find_temporaries();

  const Queue& queue_;
  Recording recording_;
  /// The storages that have owners, and those of them that may yet be temporaries.
  std::unordered_map<cl_mem, std::size_t> held_;
  std::vector<std::size_t> fresh_;
};

}  // namespace weft::graph
