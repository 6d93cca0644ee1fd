#include "emulation/scheduler.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace weft::test::emulation {
namespace {

InstructionSet instructions_of(const Target& target) {
  if (target.vendor == Vendor::nvidia) return nvidia_instructions(target);
  return target.vendor == Vendor::amd ? amd_instructions(target) : intel_instructions(target);
}

/// Where the compiler would have the choice, this takes the widest, which no DPAS has.
std::size_t warp_width_of(const Target& target, const HostKernel& kernel) {
  const std::vector<std::size_t>& sizes = target.device.sub_group_sizes;
  const std::size_t required = kernel.required_sub_group_size;
  if (required == 0) return sizes.empty() ? target.device.warp_width : sizes.back();
  if (std::ranges::count(sizes, required) == 0)
    throw Fault{fmt::format("a kernel cannot require sub-groups of {}", required)};
  return required;
}

std::array<std::size_t, 3> coordinates(std::size_t number,
                                       const std::array<std::size_t, 3>& sizes) {
  return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
}

}  // namespace

Scheduler::Scheduler(const Target& target, const HostKernel& kernel, const GridBlock& geometry,
                     const std::uint64_t* arguments)
    : target_{target},
      kernel_{kernel},
      instructions_{instructions_of(target)},
      warp_width_{warp_width_of(target, kernel)},
      items_(geometry.block[0] * geometry.block[1] * geometry.block[2]),
      lanes_(items_.size()) {
  for (std::size_t i = 0; i < items_.size(); ++i) {
    items_[i].position = {.local_id = coordinates(i, geometry.block.sizes),
                          .local_size = geometry.block.sizes,
                          .group_id = {},
                          .groups = geometry.grid.sizes,
                          .lane = i % warp_width_,
                          .warp = i / warp_width_,
                          .warp_width = warp_width_};
    items_[i].kernel = &kernel;
    items_[i].arguments = arguments;
  }
}

void Scheduler::run_group(std::size_t number) {
  std::ranges::fill(kernel_.local_memory, poison);
  std::ranges::fill(lanes_, Lane{});
  for (WorkItem& item : items_) {
    item.position.group_id = coordinates(number, item.position.groups);
    item.restart();
  }
  const std::size_t warps = items_.back().position.warp + 1;
  // The order turns round at each barrier, and with each group, so that no race always ends well.
  bool is_reversed = number % 2 != 0;
  do {
    for (std::size_t turn = 0; turn < warps; ++turn) {
      const std::size_t first = (is_reversed ? warps - 1 - turn : turn) * warp_width_;
      run_warp(first, std::min(warp_width_, items_.size() - first));
    }
    for (std::size_t i = 1; i < items_.size(); ++i) check_together(0, i, "a barrier deadlocks");
    is_reversed = !is_reversed;
  } while (items_.front().stop.is("barrier"));
}

void Scheduler::run_warp(std::size_t first, std::size_t count) {
  while (true) {
    for (std::size_t i = first; i < first + count; ++i) run_item(i);
    std::size_t waiting = first;
    while (waiting < first + count && instruction_of(waiting) == nullptr) ++waiting;
    if (waiting == first + count) return;

    constexpr std::string_view fault = "only part of a warp reaches a collective instruction";
    if (count < warp_width_) throw Fault{fmt::format("{}: the last has {} lanes", fault, count)};
    for (std::size_t i = first; i < first + count; ++i) check_together(waiting, i, fault);
    issue(*instruction_of(first), first, count);
  }
}

void Scheduler::run_item(std::size_t item) {
  while (true) {
    items_[item].run_to_next_stop();
    const Instruction* instruction = instruction_of(item);
    if (instruction == nullptr || instruction->kind != Instruction::Kind::single) return;
    issue(*instruction, item, 1);
  }
}

const Instruction* Scheduler::instruction_of(std::size_t item) const {
  const Stop& stop = items_[item].stop;
  if (const auto found = instructions_.find(stop.reason); found != instructions_.end())
    return &found->second;
  if (stop.is("barrier") || stop.is("return")) return nullptr;
  if (stop.is("misaligned") || stop.is("out of bounds"))
    throw Fault{fmt::format("an access by work-item {} is {}", item, stop.reason)};
  throw Fault{fmt::format("{} has no {}", target_.name(), stop.reason)};
}

void Scheduler::issue(const Instruction& instruction, std::size_t first, std::size_t count) {
  for (std::size_t i = first; i < first + count; ++i) {
    lanes_[i].d = items_[i].stop.d;
    lanes_[i].a = items_[i].stop.a;
    lanes_[i].b = items_[i].stop.b;
  }
  try {
    instruction.run({std::span{lanes_}.subspan(first, count), kernel_.local_memory});
  } catch (const Fault& fault) {
    throw Fault{
        fmt::format("{} at work-item {}: {}", items_[first].stop.reason, first, fault.what())};
  }
  if (instruction.kind == Instruction::Kind::matrix) ++matrix_instructions_;
}

void Scheduler::check_together(std::size_t item, std::size_t other, std::string_view fault) const {
  const Stop& one = items_[item].stop;
  const Stop& two = items_[other].stop;
  if (one.address == two.address) return;
  throw Fault{fmt::format("{}: work-item {} is at '{}', but {} is at {}'{}'", fault, item,
                          one.reason, other, one.is(two.reason) ? "another " : "", two.reason)};
}

}  // namespace weft::test::emulation
