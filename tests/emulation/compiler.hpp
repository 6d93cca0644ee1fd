#pragma once

#include <optional>

#include "emulation/emulator.hpp"

namespace weft::test::emulation {

/// A kernel as code of the host, which stays loaded.
struct HostKernel {
  /// Runs one work-item. Each word is an argument's bits or, for an array or a record, its address.
  void (*entry)(const std::uint64_t* arguments);
  std::span<std::byte> local_memory;
  /// From its attributes. They are zero where it has none.
  std::array<std::size_t, 3> required_block;
  std::size_t required_sub_group_size;
};

/// Compiles a launch's kernel, unless the build folder has it already. Throws Fault.
HostKernel compile(const Target& target, const Launch& launch);

}  // namespace weft::test::emulation
