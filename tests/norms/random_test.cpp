#include "norms/random_cases.hpp"

namespace weft::test {
namespace {

/// Rows of up to 2^17 numbers, in up to five dimensions.
Shape random_rows(Dice& dice, std::size_t least_rank, bool aligned) {
  Shape shape{aligned ? 8 * dice.size(14) : dice.size(17)};
  for (std::size_t rank = std::max(least_rank, 1 + dice.below(5)); shape.rank() < rank;) {
    const std::size_t room = 150'000 / Layout{shape}.count();
    shape = shape.with(0, std::clamp<std::size_t>(room, 1, dice.size(8)));
  }
  return shape;
}

/// Numbers about 0, or ones that are all the same but for a few.
std::function<double(std::size_t)> random_numbers(Dice& dice, Scalar type) {
  if (dice.one_in(3)) {
    const double level = dice.pick({0.3, 1000.1, type == Scalar::f16 ? -3333 : -7.7e11});
    const double step = dice.pick({0.0, 0.35, 2 * level * verify::unit_roundoff(type)});
    return [=](std::size_t i) { return level + (verify::scramble(i) % 50 == 0 ? step : 0); };
  }
  return [spread = dice.pick({0.01, 1.0, 30.0})](std::size_t i) {
    return spread * (static_cast<double>(verify::scramble(i) >> 11) * 0x1p-52 - 1);
  };
}

void check_random_case(Queue& queue, const verify::Contract& contract, Scalar type, Dice& dice) {
  const bool by_channel = contract.operation.name == "batch_norm";
  const bool aligned = dice.one_in(2);
  const bool in_place = dice.one_in(3);
  const Shape shape = random_rows(dice, by_channel ? 2 : 1, aligned);
  const std::size_t y = contract.operation.inputs;

  verify::Case made{.scalars = {1e-5}, .reads_outputs = in_place};
  auto& operands = made.problem.operands;
  operands[0] = {type, dice.layout(shape, aligned, !in_place)};
  // Each mixture is a program of its own.
  const auto type_beside_x = [&] {
    const bool mixes = long_form() && type != Scalar::f64 && dice.one_in(2);
    return mixes ? dice.pick({Scalar::f16, Scalar::bf16, Scalar::f32}) : type;
  };
  operands[y] = in_place ? operands[0]
                         : dispatch::Operand{type_beside_x(), dice.layout(shape, aligned, false)};
  Scalar vector_type = type_beside_x();
  // The statistics of other types may be beyond f16.
  if (by_channel && vector_type == Scalar::f16) vector_type = type;
  const auto add_vector = [&](std::size_t i) {
    operands[i] = {vector_type,
                   dice.layout({shape[by_channel ? 1 : shape.rank() - 1]}, aligned, i < y)};
  };
  for (std::size_t i = 1; i < std::min<std::size_t>(y, 3); ++i) {
    if (!dice.one_in(3)) add_vector(i);
  }
  constexpr std::size_t given_variance = 4, found_variance = 7;
  if (by_channel) {
    const std::size_t variance = dice.one_in(3) ? given_variance : found_variance;
    add_vector(variance - 1);
    add_vector(variance);
  }
  made.fill = [=, numbers = random_numbers(dice, type)](std::span<verify::HostArray> arrays) {
    arrays[0].generate(numbers);
    if (in_place) arrays[y].generate(numbers);
    if (by_channel && arrays[given_variance].operand().is_given())
      arrays[given_variance].generate([](std::size_t i) { return 1 + static_cast<double>(i % 7); });
  };

  INFO(std::string{contract.operation.name}, " of ", std::string{to_string(type)},
       ", in place: ", in_place);
  verify::Trial trial{queue, contract, made};
  for (const auto* variant :
       verify::variants_for(contract.operation, made.problem, queue.device().info(), "")) {
    dispatch::Call call = trial.call(*variant);
    std::vector<const View*> views{call.views.begin(), call.views.end()};
    if (in_place) views[0] = views[y];
    call.views = views;
    check_call(queue, trial, call, dice);
    if (!long_form()) break;  // Each size of group is a program of its own on a CPU.
  }
}

TEST_CASE("softmax and the norms agree with their references on random cases") {
  Queue queue = make_queue();
  Dice dice;
  for (const Scalar type : {Scalar::f32, Scalar::f16, Scalar::bf16, Scalar::f64}) {
    if (type != Scalar::f32 && !long_form()) continue;
    if (type == Scalar::f64 && !queue.device().info().has_fp64) continue;
    for (const char* name : {"softmax", "layer_norm", "rms_norm", "batch_norm"}) {
      for (int round = 0; round < 25; ++round)
        check_random_case(queue, verify::find_contract(name), type, dice);
    }
  }
}

}  // namespace
}  // namespace weft::test
