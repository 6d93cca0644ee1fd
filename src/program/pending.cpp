// The future stays out of the public headers, which it would make slower to compile.
#include <future>

#include <weft/context.hpp>

#include "program/background.hpp"

namespace weft {

struct program::PendingState {
  std::shared_future<Program> program;
};

namespace {

template <class Input, class Options>
PendingProgram start_build(const Context& context, Input input, Options options) {
  auto build = [context, input = std::move(input), options = std::move(options)] {
    const program::Background background;
    return context.build(input, options);
  };
  return PendingProgram{std::make_shared<program::PendingState>(
      program::PendingState{std::async(std::launch::async, std::move(build))})};
}

}  // namespace

PendingProgram Context::build_async(Source source, BuildOptions options) const {
  return start_build(*this, std::move(source), std::move(options));
}

PendingProgram Context::build_async(Spirv module, SpirvOptions options) const {
  return start_build(*this, std::move(module), std::move(options));
}

bool PendingProgram::done() const {
  return state()->program.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
}

Program PendingProgram::get() const {
  return state()->program.get();
}

}  // namespace weft
