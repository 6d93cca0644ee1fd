#include "verify/attention/cases.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <string>

#include <fmt/core.h>

#include "dispatch/overlap.hpp"
#include "verify/attention/reference.hpp"

namespace weft::verify::attention {
namespace {

Layout layout_for(const Shape& shape, Storage storage, std::size_t operand) {
  const std::size_t heads = shape[head_axis];
  const std::size_t rows = shape[row_axis];
  const std::size_t head_dim = shape[head_dim_axis];
  switch (storage) {
    case Storage::interleaved: {
      const std::size_t token = 3 * heads * head_dim;
      return {shape, {rows * token, head_dim, token, 1}, operand % 3 * heads * head_dim};
    }
    case Storage::misaligned: {
      const std::size_t head = rows * (head_dim + 3) + 1;
      return {shape, {heads * head, head, head_dim + 3, 1}, operand + 1};
    }
    case Storage::transposed: return {shape, {heads * rows * head_dim, rows * head_dim, 1, rows}};
    default: return Layout::packed(shape);
  }
}

/// Of a mask or a bias, whose last dimension is the keys.
Layout addend_layout(const Shape& shape, Storage storage) {
  Layout layout = Layout::packed(shape);
  const std::size_t rank = shape.rank();
  if (storage == Storage::misaligned) layout.offset = 1;
  if (storage == Storage::transposed && rank >= 2) {
    layout.strides[rank - 2] = 1;
    layout.strides[rank - 1] = shape[rank - 2];
  }
  return layout;
}

std::string describe_options(const Recipe& recipe) {
  std::string text = recipe.causal ? ", causal" : "";
  if (recipe.window) text += fmt::format(", window {}", *recipe.window);
  if (!recipe.key_lengths.empty())
    text += fmt::format(", key lengths of {}", to_string(recipe.length_type));
  if (!recipe.query_lengths.empty())
    text += fmt::format(", query lengths of {}", to_string(recipe.length_type));
  if (recipe.mask) text += fmt::format(", mask {}", to_string(*recipe.mask));
  if (recipe.bias)
    text += fmt::format(", {} bias {}", to_string(recipe.bias_type), to_string(*recipe.bias));
  return text;
}

/// A negative length wraps round in an unsigned type.
void fill_lengths(HostArray& array, const std::vector<std::int64_t>& lengths) {
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::size_t place = i * array.operand().layout.strides[0];
    if (size_of(array.operand().type) == 8)
      array.data<std::int64_t>()[place] = lengths[i];
    else
      array.data<std::int32_t>()[place] = static_cast<std::int32_t>(lengths[i]);
  }
}

void fill_mask(HostArray& array, MaskPattern pattern) {
  const Shape& shape = array.operand().layout.shape;
  const std::size_t keys = shape.rank() > 0 ? shape[shape.rank() - 1] : 1;
  const std::size_t queries = shape.rank() > 1 ? shape[shape.rank() - 2] : 1;
  array.generate([&](std::size_t number) -> double {
    const std::size_t column = number % keys, row = number / keys % queries;
    if (pattern == MaskPattern::triangle) return column + queries <= row + keys ? 1 : 0;
    // The blocks hold whole tiles if there are many keys, and share no edge with them.
    const std::size_t block = column / (keys / 4 + 1) + row / 150 + number / keys / queries;
    const bool is_shown = block % 3 == 0 ? scramble(number) % 2 == 0 : block % 3 == 2;
    return is_shown ? static_cast<double>(1 + number % 255) : 0;
  });
}

void fill_bias(HostArray& array) {
  array.generate([](std::size_t number) {
    const std::uint64_t bits = scramble(number + 1);
    return bits % 16 == 0 ? -std::numeric_limits<double>::infinity()
                          : static_cast<double>(bits >> 56) / 32 - 4;
  });
}

/// Puts a NaN into each row of a sequence that lies outside a range, unless rows share memory.
void spoil_rows(HostArray& array, std::size_t batch, Range kept) {
  const Layout& layout = array.operand().layout;
  if (layout.count() == 0 || dispatch::may_repeat(layout)) return;
  for (std::size_t head = 0; head < layout.shape[head_axis]; ++head) {
    for (std::size_t row = 0; row < layout.shape[row_axis]; ++row) {
      if (row >= kept.first && row < kept.end) continue;
      array.set({batch, head, row, row % layout.shape[head_dim_axis]},
                std::numeric_limits<double>::quiet_NaN());
    }
  }
}

void fill(const Recipe& recipe, const Sizes& sizes, std::span<HostArray> operands) {
  fill_lengths(operands[key_lengths], recipe.key_lengths);
  fill_lengths(operands[query_lengths], recipe.query_lengths);
  if (recipe.mask) fill_mask(operands[mask], recipe.mask_pattern);
  if (recipe.bias) fill_bias(operands[bias]);
  for (std::size_t batch = 0; batch < sizes.batches; ++batch) {
    const Sequence sequence = sequence_of(sizes, operands, batch);
    const Range seen{keys_in_bounds(sizes, sequence, 0).first, sequence.keys};
    spoil_rows(operands[query], batch, {0, sequence.queries});
    spoil_rows(operands[key], batch, seen);
    spoil_rows(operands[value], batch, seen);
  }
}

}  // namespace

Case make_case(const Recipe& recipe) {
  constexpr std::array storage_names{"packed", "interleaved", "misaligned", "transposed"};
  const Shape& q = recipe.shape;
  const Shape k{q[batch_axis], q[head_axis] / recipe.gqa_group, recipe.keys, q[head_dim_axis]};
  const double work = static_cast<double>(Layout{q}.count()) * static_cast<double>(recipe.keys);
  // A product of two numbers that are uniform from -1 to 1 has a deviation of a third.
  const double scale = 3 * recipe.spread / std::sqrt(static_cast<double>(q[head_dim_axis]));
  const std::string cache = recipe.key_type ? fmt::format("{} ", to_string(*recipe.key_type)) : "";
  Case made{.description = fmt::format("{} {} over {}{}{}, {}, spread {}", to_string(recipe.type),
                                       to_string(q), cache, to_string(k), describe_options(recipe),
                                       storage_names.at(static_cast<std::size_t>(recipe.storage)),
                                       recipe.spread),
            .problem = {.options = Options{recipe.causal, recipe.window}},
            .scalars = scalars_for(scale),
            .is_large = work > 500'000};
  auto& operands = made.problem.operands;
  const Scalar key_type = recipe.key_type.value_or(recipe.type);
  operands[query] = {recipe.type, layout_for(q, recipe.storage, 0)};
  operands[key] = {key_type, layout_for(k, recipe.storage, 1)};
  operands[value] = {key_type, layout_for(k, recipe.storage, 2)};
  operands[output] = {recipe.type, layout_for(q, recipe.storage, 3)};
  if (recipe.mask) operands[mask] = {Scalar::u8, addend_layout(*recipe.mask, recipe.storage)};
  if (recipe.bias) operands[bias] = {recipe.bias_type, addend_layout(*recipe.bias, recipe.storage)};
  const auto lengths = [&](std::size_t count) -> dispatch::Operand {
    if (count == 0) return {};
    if (recipe.storage == Storage::packed) return {recipe.length_type, Layout::packed({count})};
    return {recipe.length_type, {{count}, {3}, 1}};
  };
  operands[key_lengths] = lengths(recipe.key_lengths.size());
  operands[query_lengths] = lengths(recipe.query_lengths.size());
  if (const Sizes sizes{made.problem}; sizes.has_bounds())
    made.fill = [recipe, sizes](std::span<HostArray> arrays) { fill(recipe, sizes, arrays); };
  return made;
}

}  // namespace weft::verify::attention
