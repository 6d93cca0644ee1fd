#include "emulation/emulator.hpp"

#include <algorithm>
#include <bit>
#include <list>

#include <fmt/core.h>

#include "emulation/scheduler.hpp"

namespace weft::test::emulation {
namespace {

/// A launch's arguments as its kernel takes them.
class DeviceArguments {
 public:
  explicit DeviceArguments(std::span<const HostArgument> arguments) {
    for (const HostArgument& argument : arguments)
      words_.push_back(
          std::visit([&](auto value) { return this->word_for(value); }, argument.value));
  }

  const std::uint64_t* words() const { return words_.data(); }

  void copy_back() const {
    for (const auto& [host, buffer] : arrays_) {
      if (buffer.was_overrun()) throw Fault{"a write is out of bounds"};
      std::ranges::copy(buffer.bytes(), host);
    }
  }

 private:
  static std::uint64_t word_for(std::int64_t whole) { return std::bit_cast<std::uint64_t>(whole); }
  static std::uint64_t word_for(double real) { return std::bit_cast<std::uint64_t>(real); }
  std::uint64_t word_for(HostArgument::Record record) {
    return reinterpret_cast<std::uintptr_t>(records_.emplace_back(record).bytes().data());
  }
  std::uint64_t word_for(HostArgument::Array array) {
    if (array.empty()) return 0;
    const GlobalBuffer& buffer = arrays_.try_emplace(array.data(), array).first->second;
    return reinterpret_cast<std::uintptr_t>(buffer.bytes().data());
  }

  std::vector<std::uint64_t> words_;
  /// An array that is given twice is one buffer.
  std::map<std::byte*, GlobalBuffer> arrays_;
  std::list<GlobalBuffer> records_;
};

void check_block(const Target& target, const HostKernel& kernel, const Block& block) {
  if (kernel.required_block[0] != 0 && kernel.required_block != block.sizes)
    throw Fault{fmt::format("it requires another block than {}", to_string(block))};
  if (block.empty() || block[0] * block[1] * block[2] > target.limits.max_group_items)
    throw Fault{fmt::format("a block cannot be {}", to_string(block))};
}

}  // namespace

std::size_t emulate(const Target& target, const Launch& launch) try {
  const HostKernel kernel = compile(target, launch);
  check_block(target, kernel, launch.geometry.block);
  const DeviceArguments arguments{launch.arguments};
  Scheduler scheduler{target, kernel, launch.geometry, arguments.words()};
  const Grid& grid = launch.geometry.grid;
  for (std::size_t group = 0; group < grid[0] * grid[1] * grid[2]; ++group)
    scheduler.run_group(group);
  arguments.copy_back();
  return scheduler.matrix_instructions();
} catch (const Fault& fault) {
  throw Fault{fmt::format("'{}' on {}: {}", launch.kernel, target.name(), fault.what())};
}

}  // namespace weft::test::emulation
