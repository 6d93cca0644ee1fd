#include "attention/fixture.hpp"
#include "norms/random_cases.hpp"
#include "verify/attention/cases.hpp"

namespace weft::test {
namespace {

/// With a head dimension above `least_head_dim`, by up to 64.
verify::Case random_attention(Dice& dice, Scalar type, std::size_t least_head_dim) {
  const bool aligned = !dice.one_in(3);
  const std::size_t head_dim =
      least_head_dim + (aligned ? 8 + 8 * dice.below(8) : 1 + dice.below(64));
  const std::size_t gqa_group = dice.pick({1U, 1U, 2U, 3U, 7U});
  const std::size_t queries = dice.one_in(2) ? dice.size(6) : 33 + dice.below(270);
  verify::Case made = verify::attention::make_case(
      {.type = type,
       .shape = {dice.size(1), gqa_group * dice.size(1), queries, head_dim},
       .keys = dice.one_in(2) ? dice.size(long_form() ? 12 : 10) : dice.below(600),
       .gqa_group = gqa_group,
       .causal = dice.one_in(2),
       .spread = dice.pick({0.3, 2.5, 2.5, 40.0})});
  for (std::size_t i = 0; i < 4; ++i) {
    Layout& layout = made.problem.operands[i].layout;
    layout = dice.layout(layout.shape, aligned, i != ops::attention::output);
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
    for (int round = 0; round < 12; ++round) {
      const verify::Case made = random_attention(dice, type, least_head_dim);
      INFO(made.description);
      verify::Trial trial{queue, verify::find_contract("attention"), made};
      for (const dispatch::Variant* variant : attention_variants(queue, made.problem))
        check_call(queue, trial, trial.call(*variant), dice);
    }
  }
}

}  // namespace
}  // namespace weft::test
