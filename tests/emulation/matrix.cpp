#include "emulation/matrix.hpp"

#include <bit>
#include <bitset>
#include <cmath>
#include <limits>

#include <fmt/core.h>
#include <weft/type.hpp>

namespace weft::test::emulation {
namespace {

constexpr unsigned max_extent = 16;
using Matrix = std::array<std::array<float, max_extent>, max_extent>;

float decode(Format format, const void* operand, unsigned element) {
  if (format == Format::f16) return static_cast<float>(read<Half>(operand, element));
  if (format == Format::bf16) return static_cast<float>(read<BFloat16>(operand, element));
  if (format == Format::f32) return read<float>(operand, element);
  return std::bit_cast<float>(read(operand, element) & 0xffffe000);
}

float flush(float value, float least_normal) {
  return std::abs(value) < least_normal ? std::copysign(0.0F, value) : value;
}

Matrix gather(const Warp& warp, const void* Lane::*operand, const Fragment& fragment, Format format,
              float least_kept) {
  Matrix matrix{};
  std::bitset<sizeof(Matrix) / sizeof(float)> is_known;
  for (unsigned lane = 0; lane < warp.lanes.size(); ++lane) {
    for (unsigned element = 0; element < fragment.elements; ++element) {
      const auto [row, column] = fragment.place(lane, element);
      const float value = flush(decode(format, warp.lanes[lane].*operand, element), least_kept);
      float& known = matrix[row][column];
      if (is_known[row * max_extent + column] &&
          std::bit_cast<std::uint32_t>(known) != std::bit_cast<std::uint32_t>(value)) {
        throw Fault{fmt::format("lane {} has {} for {}[{}][{}], but a lower lane has {}", lane,
                                value, operand == &Lane::a ? 'A' : 'B', row, column, known)};
      }
      known = value;
      is_known[row * max_extent + column] = true;
    }
  }
  return matrix;
}

}  // namespace

Instruction multiply_accumulate(const MatrixLayout& layout, Format format, Subnormals subnormals) {
  const bool flushes = subnormals == Subnormals::flushed;
  const float least_sum = flushes ? std::numeric_limits<float>::min() : 0;
  const float least_operand = flushes && format == Format::f16 ? 0x1p-14F : least_sum;
  const auto run = [=](const Warp& warp) {
    if (warp.lanes.size() != layout.lanes) {
      throw Fault{fmt::format("it needs a sub-group of {}, but the kernel runs with {}",
                              layout.lanes, warp.lanes.size())};
    }
    const Matrix a = gather(warp, &Lane::a, layout.a, format, least_operand);
    const Matrix b = gather(warp, &Lane::b, layout.b, format, least_operand);
    for (unsigned lane = 0; lane < layout.lanes; ++lane) {
      for (unsigned element = 0; element < layout.c.elements; ++element) {
        const auto [row, column] = layout.c.place(lane, element);
        double sum = flush(read<float>(warp.lanes[lane].d, element), least_sum);
        for (unsigned k = 0; k < layout.k; ++k) sum += double{a[row][k]} * b[k][column];
        write(warp.lanes[lane].d, flush(static_cast<float>(sum), least_sum), element);
      }
    }
  };
  return {Instruction::Kind::matrix, run};
}

}  // namespace weft::test::emulation
