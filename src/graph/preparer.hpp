#pragma once

#include "dispatch/executor.hpp"
#include "dispatch/prebuilder.hpp"

namespace weft::graph {

/// Takes from the calls of `Queue::prepare` only which programs they need.
class Preparer final : public dispatch::Capture {
 public:
  explicit Preparer(const Queue& queue) : programs_{queue} {}

  Event call(const dispatch::Call& call, const dispatch::PlanKey& key) override;
  Event launch(const Kernel& kernel, const Geometry& geometry,
               std::span<const Argument> arguments) override;
  Event fill(const RawBuffer&, std::span<const std::byte>) override { return {}; }
  Event copy(const RawBuffer&, const RawBuffer&) override { return {}; }
  Event other(std::string_view, runtime::Enqueue) override { return {}; }
  void wait(std::string_view) override {}
  [[noreturn]] void refuse(std::string_view call) const override;
  Event mark() const override { return {}; }

  dispatch::Prebuilder& programs() { return programs_; }

 private:
  dispatch::Prebuilder programs_;
  std::string_view last_operation_;
};

}  // namespace weft::graph
