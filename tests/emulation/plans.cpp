#include "emulation/plans.hpp"

#include <algorithm>
#include <map>

#include "dispatch/plan_cache.hpp"
#include "emulation/memory.hpp"

namespace weft::test::emulation {
namespace {

/// Turns an argument into one for the emulator, with a copy of its buffer.
struct Downloader {
  Queue& queue;
  std::map<cl_mem, std::vector<std::byte>> copies{};

  HostArgument operator()(cl_mem memory) {
    if (memory == nullptr) return HostArgument::Array{};
    if (!copies.contains(memory)) copies[memory] = queue.download(buffer_of(memory));
    return copies[memory];
  }
  HostArgument operator()(const RawValue& record) const {
    return HostArgument::Record{static_cast<const std::byte*>(record.data), record.type.bytes};
  }
  template <class Other>
  HostArgument operator()(const Other& other) const {
    if constexpr (std::is_arithmetic_v<Other>)
      return other;
    else
      throw Fault{"only buffers, numbers and records can be emulated as arguments"};
  }

  Buffer<std::byte> buffer_of(cl_mem memory) const {
    return Buffer<std::byte>::retain(queue.context(), memory);
  }
};

std::size_t emulate_step(const Target& target, Queue& queue, const dispatch::Step& step,
                         std::span<const Argument> arguments) {
  Launch launch{.source = dispatch::source_of(step),
                .kernel = std::string{step.kernel.name},
                .geometry = std::get<GridBlock>(step.geometry),
                .options = dispatch::options_of(step)};
  Downloader downloader{queue};
  for (const Argument& argument : arguments)
    launch.arguments.push_back(std::visit(downloader, argument.value));
  const std::size_t matrix_instructions = emulate(target, launch);
  for (const auto& [memory, copy] : downloader.copies)
    queue.upload(copy, downloader.buffer_of(memory));
  return matrix_instructions;
}

}  // namespace

bool is_emulated(const dispatch::Step& step) {
  return std::ranges::count(step.defines, "WEFT_MATRIX_UNIT", &Define::name) > 0 ||
         step.file.ends_with("/nvidia.cl");
}

std::size_t run_plan(const Target& target, Queue& queue, const dispatch::Plan& plan,
                     dispatch::Bound bound) {
  std::vector<Buffer<std::byte>> scratch;
  scratch.reserve(plan.scratch_bytes.size());
  for (const std::size_t bytes : plan.scratch_bytes) {
    scratch.push_back(queue.upload(std::vector(bytes, poison)));
    bound.scratch.at(scratch.size() - 1) = scratch.back().native();
  }

  dispatch::ProgramCache& programs = dispatch::PlanCache::of(queue.context()).programs();
  std::size_t matrix_instructions = 0;
  for (const dispatch::Step& step : plan.steps) {
    dispatch::StepArguments room;
    const std::span<const Argument> resolved = arguments_of(step, bound, room);
    if (is_emulated(step) || std::ranges::count(step.defines, "WEFT_USE_PTX", &Define::name) > 0)
      matrix_instructions += emulate_step(target, queue, step, resolved);
    else
      queue.launch_with(programs.kernel_for(queue, step), step.geometry, resolved).wait();
  }
  return matrix_instructions;
}

}  // namespace weft::test::emulation
