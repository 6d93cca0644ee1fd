// The inputs of every job, as a formula, so that each peer can make the same ones for itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace peers {

enum class Operand : std::uint32_t { a = 1, b = 2 };

/// Scattered over [-1, 1). pytorch.py holds the same formula.
inline float input_at(Operand operand, std::size_t index) {
  auto bits = static_cast<std::uint32_t>(2 * index) + static_cast<std::uint32_t>(operand);
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 16)) * 0x45d9f3bU;
  return static_cast<float>(bits >> 8) * 0x1p-23F - 1;
}

inline std::vector<float> input(Operand operand, std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = input_at(operand, i);
  return values;
}

/// An output that fails the check wherever it is not written.
inline std::vector<float> poison(std::size_t count) {
  std::vector<float> values(count, std::numeric_limits<float>::quiet_NaN());
  return values;
}

inline std::vector<float> pick(std::span<const float> values,
                               std::span<const std::size_t> indices) {
  std::vector<float> picked;
  picked.reserve(indices.size());
  for (const std::size_t index : indices) picked.push_back(values[index]);
  return picked;
}

}  // namespace peers
