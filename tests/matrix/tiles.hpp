// One kernel that uses all of <weft/common/matrix.cl> that the manual shows, for a real device or
// an emulated one.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <type_traits>

#include "support/support.hpp"

namespace weft::test {

// Each warp works on tiles of its own: c = a * b + c, and then d = c * b + c's row maxima and sums.
inline constexpr const char* tiles_source = R"(
#include <weft/common/matrix.cl>
kernel WEFT_MATRIX_KERNEL(2) void tiles(global const ushort* in, global float* c, global ushort* d,
                                        uint offset, uint pitch, uint order_of_a, uint order_of_b,
                                        uint order_of_c, uint from_local) {
  local ushort copy[4 * 512] __attribute__((aligned(16)));
  for (uint i = get_local_id(0); i < 4 * 512; i += 2 * WEFT_MATRIX_LANES) copy[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint warp = weft_matrix_warp(), a_at = 1024 * warp + offset, b_at = a_at + 512;
  WeftMatrixA a;
  WeftMatrixB b;
#pragma unroll
  for (uint order = WEFT_ROW_MAJOR; order <= WEFT_COLUMN_MAJOR; ++order) {
    if (order == order_of_a && from_local) a = WEFT_LOAD_A(local, copy + a_at, pitch, order);
    if (order == order_of_b && from_local) b = WEFT_LOAD_B(__local, copy + b_at, pitch, order);
    if (order == order_of_a && !from_local) a = WEFT_LOAD_A(__global, in + a_at, pitch, order);
    if (order == order_of_b && !from_local) b = WEFT_LOAD_B(global, in + b_at, pitch, order);
  }

  WeftMatrixC first, second;
  WEFT_LOAD_C(global, f32, first, c + 512 * warp + offset, pitch, order_of_c);
  WEFT_MMA(TYPE, first, a, b);
  WEFT_STORE_C(global, f32, first, c + 512 * warp + offset, pitch, order_of_c);

  WEFT_EACH(slot, WEFT_LANE_ROWS) {
    float top = -FLT_MAX, sum = 0;
    WEFT_EACH(i, WEFT_C_SIZE) {
      if (weft_c_slot(i) == slot) top = fmax(top, first[i]), sum += first[i];
    }
    const float both = weft_row_max(top) + weft_row_sum(sum);
    WEFT_EACH(i, WEFT_C_SIZE) {
      if (weft_c_slot(i) == slot) second[i] = both + (int)weft_c_row(i) - 2 * (int)weft_c_column(i);
    }
  }
  WEFT_MMA(TYPE, second, WEFT_C_TO_A(TYPE, first), b);
  WEFT_STORE_C(global, TYPE, second, d + 512 * warp + offset, pitch, order_of_c);
})";

struct TileCase {
  unsigned offset, pitch, order_of_a, order_of_b, order_of_c, from_local;
  std::vector<std::uint16_t> in = std::vector<std::uint16_t>(2048);
  std::vector<float> c = std::vector<float>(1024);
  std::vector<std::uint16_t> d = std::vector<std::uint16_t>(1024);

  std::size_t index(std::size_t tile, unsigned order, std::size_t row, std::size_t column) const {
    return 512 * tile + offset + (order == 0 ? row * pitch + column : column * pitch + row);
  }
};

/// What the kernel should leave. The numbers are small and whole, so only d is ever rounded.
template <class T>
TileCase after_tiles(TileCase job) {
  const auto operand = [&](std::size_t tile, unsigned order, std::size_t row, std::size_t column) {
    return static_cast<float>(std::bit_cast<T>(job.in[job.index(tile, order, row, column)]));
  };
  for (std::size_t line = 0; line < 32; ++line) {
    const std::size_t warp = line / 16, row = line % 16;
    const auto b = [&](auto k, auto j) { return operand(2 * warp + 1, job.order_of_b, k, j); };
    std::array<float, 16> first{};
    for (std::size_t j = 0; j < 16; ++j) {
      float& entry = job.c[job.index(warp, job.order_of_c, row, j)];
      for (std::size_t k = 0; k < 16; ++k)
        entry += operand(2 * warp, job.order_of_a, row, k) * b(k, j);
      first[j] = entry;
    }
    for (std::size_t j = 0; j < 16; ++j) {
      float entry = std::ranges::max(first) + static_cast<float>(row) - 2 * static_cast<float>(j);
      for (std::size_t k = 0; k < 16; ++k) entry += first[k] * (b(k, j) + 1);
      job.d[job.index(warp, job.order_of_c, row, j)] = std::bit_cast<std::uint16_t>(T{entry});
    }
  }
  return job;
}

/// Subnormals of f16 in either operand and in both, and among them an infinity and a NaN. Each sum
/// is still exact.
inline void check_subnormal_tiles(const std::function<void(TileCase&)>& run) {
  constexpr float tiny = 0x1p-24F;
  const auto bits = [](float value) { return std::bit_cast<std::uint16_t>(Half{value}); };
  const auto is_same = [](float x, float y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  std::mt19937 random{7};
  for (const auto& scales : {std::array{tiny, 1.0F}, {1.0F, tiny}, {tiny, tiny}}) {
    TileCase job{0, 16, 0, 0, 0, 0};
    for (std::size_t i = 0; i < job.in.size(); ++i)
      job.in[i] = bits((static_cast<float>(random() % 7) - 3) * scales[i / 512 % 2]);
    job.in[job.index(0, 0, 2, 5)] = bits(std::numeric_limits<float>::infinity());
    job.in[job.index(1, 0, 9, 4)] = bits(std::numeric_limits<float>::quiet_NaN());
    job.in[job.index(3, 0, 7, 1)] = bits(-std::numeric_limits<float>::infinity());
    const TileCase expected = after_tiles<Half>(job);
    run(job);
    INFO("multiples of ", scales[0], " by multiples of ", scales[1]);
    CHECK(std::ranges::equal(job.c, expected.c, is_same));
  }
}

/// Has `run` carry out each order of each operand from each space, aligned and not.
template <class T>
void check_tiles(const std::function<void(TileCase&)>& run) {
  std::mt19937 random{7};
  const auto small = [&] { return static_cast<float>(random() % 7) - 3; };
  for (const auto& [offset, pitch] : {std::pair{8U, 24U}, {3U, 16U}, {0U, 19U}}) {
    for (unsigned bits = 0; bits < 8; ++bits) {
      TileCase job{offset, pitch, bits % 2, bits / 2 % 2, (bits + bits / 2 + offset) % 2, bits / 4};
      std::ranges::generate(job.in, [&] { return std::bit_cast<std::uint16_t>(T{small()}); });
      std::ranges::generate(job.c, small);
      const TileCase expected = after_tiles<T>(job);
      run(job);
      INFO("offset ", job.offset, ", pitch ", job.pitch, ", orders and space ", bits);
      CHECK(job.c == expected.c);
      CHECK(job.d == expected.d);
    }
  }
  if constexpr (std::is_same_v<T, Half>) check_subnormal_tiles(run);
}

}  // namespace weft::test
