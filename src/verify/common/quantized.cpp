#include "verify/common/quantized.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace weft::verify {
namespace {

using Bytes = const std::uint8_t*;

double half_at(Bytes at) {
  return static_cast<float>(std::bit_cast<Half>(std::array{at[0], at[1]}));
}

int nibble(std::uint8_t byte, bool is_high) {
  return is_high ? byte / 16 : byte % 16;
}

double q4_k_weight(Bytes block, std::size_t k) {
  const Bytes packed = block + 4;
  const std::size_t part = k / 32;
  const auto six_bits = [&](bool of_minimum) {
    const Bytes own = packed + (of_minimum ? 4 : 0);
    return part < 4 ? own[part] % 64
                    : nibble(packed[4 + part], of_minimum) + own[part - 4] / 64 * 16;
  };
  const int level = nibble(block[16 + part / 2 * 32 + k % 32], part % 2 == 1);
  return half_at(block) * six_bits(false) * level - half_at(block + 2) * six_bits(true);
}

double q6_k_weight(Bytes block, std::size_t k) {
  const std::size_t half = k / 128, quarter = k % 128 / 32, column = k % 32;
  const int low = nibble(block[64 * half + 32 * (quarter % 2) + column], quarter >= 2);
  const int high = block[128 + 32 * half + column] >> 2 * quarter & 3;
  return half_at(block + 208) * static_cast<std::int8_t>(block[192 + k / 16]) *
         (low + 16 * high - 32);
}

/// Where a block's f16 numbers lie, and about the largest that they get multiplied by.
struct Units {
  std::size_t first_byte, count;
  double largest_factor;
};

Units units_of(Quantization format) {
  switch (format) {
    case Quantization::q8_0: return {0, 1, 128};
    case Quantization::q4_0: return {0, 1, 8};
    case Quantization::q4_k: return {0, 2, 1024};
    case Quantization::q6_k: break;
  }
  return {208, 1, 4096};
}

}  // namespace

dispatch::Operand quantized_operand(Quantization format, const Shape& shape, std::size_t offset) {
  Shape bytes = shape;
  bytes[shape.rank() - 1] = quantized_bytes(format, {shape[shape.rank() - 1]});
  dispatch::Operand operand{Scalar::u8, Layout::packed(bytes)};
  operand.layout.offset = offset;
  return operand;
}

void fill_blocks(HostArray& weights, Quantization format, std::size_t axis) {
  const Layout& layout = weights.operand().layout;
  const std::size_t block_bytes = block_of(format).bytes;
  const Units units = units_of(format);
  const Shape rows = layout.shape.without(axis);
  for (std::size_t row = 0; row < Layout::packed(rows).count(); ++row) {
    const std::size_t start =
        place_of(dispatch::index_of(row, rows).with(axis, 0), layout) - layout.offset;
    std::uint8_t* bytes = weights.data<std::uint8_t>() + start;
    for (std::size_t i = 0; i < layout.shape[axis]; ++i)
      bytes[i] = static_cast<std::uint8_t>(scramble(start + i + 1));
    for (std::size_t block = 0; block < layout.shape[axis]; block += block_bytes) {
      for (std::size_t i = 0; i < units.count; ++i) {
        const auto random = static_cast<std::int64_t>(scramble(~(start + block + i)));
        const Half unit{static_cast<double>(random) * 0x1p-63 / units.largest_factor};
        std::memcpy(bytes + block + units.first_byte + 2 * i, &unit, sizeof unit);
      }
    }
  }
}

double weight_at(const HostArray& weights, Quantization format, Shape index, std::size_t axis) {
  const QuantizedBlock size = block_of(format);
  const std::size_t k = index[axis] % size.weights;
  index[axis] = index[axis] / size.weights * size.bytes;
  const Layout& layout = weights.operand().layout;
  const Bytes block = weights.data<std::uint8_t>() + (place_of(index, layout) - layout.offset);
  switch (format) {
    case Quantization::q8_0: return half_at(block) * static_cast<std::int8_t>(block[2 + k]);
    case Quantization::q4_0: return half_at(block) * (nibble(block[2 + k % 16], k >= 16) - 8);
    case Quantization::q4_k: return q4_k_weight(block, k);
    case Quantization::q6_k: break;
  }
  return q6_k_weight(block, k);
}

double rounded_weight(double exact, Scalar type) {
  const auto weight = static_cast<float>(exact);
  return type == Scalar::f16    ? static_cast<float>(Half{weight})
         : type == Scalar::bf16 ? static_cast<float>(BFloat16{weight})
                                : weight;
}

}  // namespace weft::verify
