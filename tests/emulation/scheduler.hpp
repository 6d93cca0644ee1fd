#pragma once

#include "emulation/work_item.hpp"

namespace weft::test::emulation {

/// Runs the groups of one launch.
class Scheduler {
 public:
  Scheduler(const Target& target, const HostKernel& kernel, const GridBlock& geometry,
            const std::uint64_t* arguments);

  /// Counts groups with the first dimension fastest. Throws Fault.
  void run_group(std::size_t number);
  std::size_t matrix_instructions() const { return matrix_instructions_; }

 private:
  /// As far as a barrier or the end.
  void run_warp(std::size_t first, std::size_t count);
  /// As far as that, or a collective instruction.
  void run_item(std::size_t item);
  /// Null if the work-item is at a barrier or the end.
  const Instruction* instruction_of(std::size_t item) const;
  void issue(const Instruction& instruction, std::size_t first, std::size_t count);
  void check_together(std::size_t item, std::size_t other, std::string_view fault) const;

  const Target& target_;
  const HostKernel& kernel_;
  const InstructionSet instructions_;
  const std::size_t warp_width_;
  std::vector<WorkItem> items_;
  std::vector<Lane> lanes_;
  std::size_t matrix_instructions_ = 0;
  GuardHandler guard_handler_;
};

}  // namespace weft::test::emulation
