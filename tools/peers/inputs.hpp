// The inputs of every job, as a formula, so that each peer can make the same ones for itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "plain_cpp.hpp"

#ifdef __CUDACC__
#define PEERS_ANYWHERE __host__ __device__
#else
#define PEERS_ANYWHERE
#endif

namespace peers {

enum class Operand : std::uint32_t { a = 1, b, c };

/// Scattered bits. python/bench.py and python/random_gguf.py hold the same formulas.
PEERS_ANYWHERE inline std::uint32_t bits_at(Operand operand, std::size_t index) {
  auto bits = static_cast<std::uint32_t>(index) + static_cast<std::uint32_t>(operand) * 0x9e3779b9U;
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 16)) * 0x45d9f3bU;
  return bits ^ (bits >> 16);
}

/// Scattered over [-1, 1).
PEERS_ANYWHERE inline float input_at(Operand operand, std::size_t index) {
  return static_cast<float>(bits_at(operand, index) >> 8) * 0x1p-23F - 1;
}

inline std::vector<float> input(Operand operand, std::size_t count) {
  return generate<float>(count, [operand](std::size_t index) { return input_at(operand, index); });
}

/// An output that fails the check wherever it is not written.
inline std::vector<float> poison(std::size_t count) {
  std::vector<float> values(count, std::numeric_limits<float>::quiet_NaN());
  return values;
}

template <class Values>
std::vector<double> pick(const Values& values, std::span<const std::size_t> indices) {
  std::vector<double> picked;
  picked.reserve(indices.size());
  for (const std::size_t index : indices) picked.push_back(static_cast<double>(values[index]));
  return picked;
}

}  // namespace peers
