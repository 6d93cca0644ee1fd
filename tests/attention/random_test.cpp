#include <cstdint>
#include <vector>

#include "attention/fixture.hpp"
#include "norms/random_cases.hpp"
#include "verify/attention/cases.hpp"

namespace weft::test {
namespace {

using verify::attention::Recipe;

/// A few are out of range.
std::vector<std::int64_t> random_lengths(Dice& dice, std::size_t batches, std::size_t most) {
  std::vector<std::int64_t> lengths(dice.one_in(5) ? 1 : batches);
  for (std::int64_t& length : lengths)
    length = static_cast<std::int64_t>(dice.below(most + most / 8 + 3)) - 1;
  return lengths;
}

/// One that broadcasts to the scores.
Shape random_addend_shape(Dice& dice, const Recipe& recipe) {
  Shape shape = recipe.shape;
  shape[3] = recipe.keys;
  for (std::size_t i = 0; i < 4; ++i) shape[i] = dice.one_in(i < 3 ? 2 : 10) ? 1 : shape[i];
  while (shape.rank() > 0 && shape[0] == 1 && dice.one_in(2)) shape = shape.without(0);
  return shape;
}

void add_bounds(Dice& dice, Recipe& recipe) {
  if (dice.one_in(2)) recipe.window = dice.size(10);
  if (dice.one_in(2)) recipe.key_lengths = random_lengths(dice, recipe.shape[0], recipe.keys);
  if (dice.one_in(2)) recipe.query_lengths = random_lengths(dice, recipe.shape[0], recipe.shape[2]);
  recipe.length_type = dice.pick({Scalar::i32, Scalar::u32, Scalar::i64, Scalar::u64});
  const bool has_mask = dice.one_in(2), has_bias = long_form() ? dice.one_in(3) : has_mask;
  if (has_mask) recipe.mask = random_addend_shape(dice, recipe);
  if (has_bias) recipe.bias = random_addend_shape(dice, recipe);
  recipe.bias_type = long_form() && dice.one_in(2) ? recipe.type : Scalar::f32;
}

/// With a head dimension above `least_head_dim`, by up to 64.
verify::Case random_attention(Dice& dice, Scalar type, std::size_t least_head_dim,
                              bool is_bounded) {
  using namespace ops::attention;
  // Bounds on unaligned rows would be programs of their own.
  const bool aligned = (is_bounded && !long_form()) || !dice.one_in(3);
  const std::size_t head_dim =
      least_head_dim + (aligned ? 8 + 8 * dice.below(8) : 1 + dice.below(64));
  const std::size_t gqa_group = dice.pick({1U, 1U, 2U, 3U, 7U});
  const std::size_t queries = dice.one_in(2) ? dice.size(6) : 33 + dice.below(270);
  Recipe recipe{
      .type = type,
      .shape = {dice.size(is_bounded ? 2 : 1), gqa_group * dice.size(1), queries, head_dim},
      .keys = dice.one_in(2) ? dice.size(long_form() ? 12 : 10) : dice.below(600),
      .gqa_group = gqa_group,
      .causal = dice.one_in(2),
      .spread = dice.pick({0.3, 2.5, 2.5, 40.0})};
  if (is_bounded) add_bounds(dice, recipe);
  if (type == Scalar::f32 && dice.one_in(2))
    recipe.key_type = dice.pick({Scalar::f16, Scalar::bf16});
  verify::Case made = verify::attention::make_case(recipe);
  for (const Role role : {query, key, value, mask, bias, output}) {
    Layout& layout = made.problem.operands[role].layout;
    if (layout.shape.rank() == 0) continue;
    layout = dice.layout(layout.shape, aligned, role != output);
  }
  return made;
}

TEST_CASE("attention agrees with its reference on random cases") {
  Queue& queue = shared_queue();
  Dice dice;
  // The short form shares its programs with the other tests.
  for (int kind = 0; kind < (long_form() ? 3 : 1); ++kind) {
    const Scalar type =
        long_form() ? dice.pick({Scalar::f16, Scalar::bf16, Scalar::f32}) : Scalar::f16;
    const std::size_t least_head_dim = long_form() ? 64 * dice.below(4) : head_size - 64;
    for (int round = 0; round < 24; ++round) {
      const verify::Case made = random_attention(dice, type, least_head_dim, round % 2 == 1);
      INFO(made.description);
      verify::Trial trial{queue, verify::find_contract("attention"), made};
      for (const dispatch::Variant* variant : attention_variants(queue, made.problem))
        check_call(queue, trial, trial.call(*variant), dice);
    }
  }
}

}  // namespace
}  // namespace weft::test
