// What the model of an instruction sees, and the parts that the vendors' models share.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <map>

#include "emulation/emulator.hpp"

namespace weft::test::emulation {

struct AsyncCopy {
  std::uint32_t to, size;
  std::array<std::byte, 16> data;
};

/// A work-item at an instruction that computes d from a, b and d.
struct Lane {
  void* d = nullptr;
  const void* a = nullptr;
  const void* b = nullptr;
  /// Its copies that have not landed: the committed batches, oldest first, and those since.
  std::deque<std::vector<AsyncCopy>> batches{};
  std::vector<AsyncCopy> uncommitted{};
};

template <class T = std::uint32_t>
T read(const void* operand, std::size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const T*>(operand) + index, sizeof value);
  return value;
}

template <class T>
void write(void* operand, T value, std::size_t index = 0) {
  std::memcpy(static_cast<T*>(operand) + index, &value, sizeof value);
}

/// The lanes that carry out an instruction: a whole warp, or just one if it is not collective.
struct Warp {
  std::span<Lane> lanes;
  std::span<std::byte> local_memory;

  /// By an address that counts from the start of local memory's first page. Throws Fault unless it
  /// is within bounds and a multiple of the size.
  std::span<std::byte> local_bytes(std::uint32_t address, std::size_t size) const;
};

struct Instruction {
  enum class Kind { single, collective, matrix };

  Kind kind;
  /// Throws Fault.
  std::function<void(const Warp&)> run;
};

/// By the names that the files in device/ use.
using InstructionSet = std::map<std::string_view, Instruction>;

InstructionSet nvidia_instructions(const Target& target);
InstructionSet amd_instructions(const Target& target);
InstructionSet intel_instructions(const Target& target);

/// Each lane gets the word `a` of the lane that `source` makes of its own number and its `b`.
Instruction shuffle(std::function<std::uint32_t(std::uint32_t lane, std::uint32_t b)> source);
/// Each lane gets 64 bits, one for each lane's `a`.
Instruction ballot();
/// The lanes only meet.
Instruction warp_barrier();

}  // namespace weft::test::emulation
