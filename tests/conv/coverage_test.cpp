// The contract meets only the types, layouts and tilings that its few builds allow. These tests
// reach the others, where that is quick or asked for.
#include <cmath>
#include <random>

#include "support/device.hpp"
#include "support/tilings.hpp"
#include "verify/conv2d/cases.hpp"
#include "verify/pool2d/cases.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

using enum verify::images::ImageStorage;

/// Checks each variant that takes the case, with `all_tilings` once for each tiling that it has.
void check_variants(Queue& queue, std::string_view name, const verify::Case& test_case,
                    bool all_tilings = false) {
  const DeviceInfo& device = queue.device().info();
  if (!dispatch::why_unsupported(test_case.problem, device).empty()) return;
  const verify::Contract& contract = verify::find_contract(name);
  verify::Trial trial{queue, contract, test_case};
  for (const dispatch::Variant* variant : contract.operation.variants) {
    if (!dispatch::why_not(*variant, test_case.problem, device, dispatch::feature_verdicts(queue))
             .empty())
      continue;
    INFO(variant->name, ": ", test_case.description);
    CHECK(trial.verify(trial.call(*variant)) == "");
    if (!all_tilings) continue;
    for (const Settings& tiling : tilings_of(queue, *variant, test_case.problem)) {
      INFO(to_string(tiling));
      CHECK(trial.verify(trial.call(*variant, tiling)) == "");
    }
  }
}

class Dice {
 public:
  std::size_t from(std::size_t least, std::size_t most) {
    return least + random_() % (most - least + 1);
  }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[from(0, choices.size() - 1)];
  }
  Size2d size(std::size_t least, std::size_t most) {
    return {from(least, most), from(least, most)};
  }
  Scalar type() { return among({Scalar::f16, Scalar::bf16, Scalar::f32, Scalar::f64}); }
  verify::images::ImageStorage storage() { return among({nchw, nhwc, nhwc, cropped, scattered}); }

 private:
  std::mt19937_64 random_{};
};

}  // namespace

TEST_CASE("every tiling of conv2d is right at the edges") {
  Queue queue = make_queue();
  SKIP_UNLESS(long_form() || queue.device().info().type == DeviceType::gpu,
              "on a CPU, the tilings' builds are for WEFT_TEST_LONG");
  const Conv2dOptions options{.stride = {1, 2}, .padding = {2, 1}, .dilation = {2, 1}, .groups = 2};
  using verify::conv2d::make_case;
  // Enough tiles that a group of halo.cl takes several in turn.
  check_variants(queue, "conv2d",
                 make_case(Scalar::f16,
                           {{160, 112, 14, 26},
                            144,
                            {4, 3},
                            {.stride = {1, 2}, .padding = {3, 1}, .dilation = {2, 1}, .groups = 2},
                            true,
                            nhwc},
                           nhwc, nhwc),
                 true);
  check_variants(
      queue, "conv2d",
      make_case(Scalar::f16, {{3, 112, 13, 19}, 560, 3, options, true}, cropped, cropped), true);
  check_variants(
      queue, "conv2d",
      make_case(Scalar::bf16, {{3, 154, 13, 19}, 70, 2, options, true, scattered}, nchw, nchw),
      true);
}

TEST_CASE("every tiling of conv2d is right on three channels, and on bundles of narrow groups") {
  Queue queue = make_queue();
  SKIP_UNLESS(long_form() || queue.device().info().type == DeviceType::gpu,
              "on a CPU, the tilings' builds are for WEFT_TEST_LONG");
  using verify::conv2d::make_case;
  check_variants(
      queue, "conv2d",
      make_case(Scalar::f16, {{40, 3, 45, 52}, 136, 7, {.stride = 2, .padding = 3}, true}, nhwc,
                nhwc),
      true);
  // Bundles in halo.cl, which must keep a NaN to its own group.
  verify::Case bundled =
      make_case(Scalar::f16, {{24, 128, 20, 20}, 128, 3, {.padding = 1, .groups = 32}, true, nhwc},
                nhwc, nhwc);
  bundled.yields_nan = true;
  bundled.fill = [](std::span<verify::HostArray> operands) {
    for (std::size_t i = 0; i < 24 * 20; ++i) operands[0].set({i / 20, 5, i % 20, i % 19}, NAN);
  };
  check_variants(queue, "conv2d", bundled, true);
}

TEST_CASE("what conv2d keeps for large layers is right on small ones") {
  Queue queue = make_queue();
  const verify::Contract& contract = verify::find_contract("conv2d");
  const auto check = [&](Scalar type, const verify::conv2d::Layer& layer,
                         verify::images::ImageStorage storage, const Settings& settings) {
    const verify::Case test_case = make_case(type, layer, storage, storage);
    INFO(test_case.description, " ", to_string(settings));
    verify::Trial trial{queue, contract, test_case};
    CHECK(trial.verify(trial.call(ops::conv2d::portable_variant, settings)) == "");
  };
  const Conv2dOptions dilated{.stride = {2, 1}, .padding = 3, .dilation = {3, 2}, .groups = 36};
  check(Scalar::f16, {{2, 36, 23, 11}, 36, {3, 2}, dilated, true, nhwc}, nhwc,
        {{"item_rows", 2}, {"item_columns", 2}});
  // More channels than local memory holds at once.
  check(Scalar::f32, {{2, 420, 5, 6}, 16, 2, {.padding = 1}}, nhwc,
        {{"sliding", 1}, {"item_rows", 2}});
  // A window so large that local memory holds only a few filters.
  check(Scalar::f32, {{1, 4, 11, 11}, 8, 10}, nhwc, {{"sliding", 1}});
  check(Scalar::f32,
        {{2, 48, 7, 9}, 38, 3, {.padding = 1, .activation = Activation::relu}, true, nchw}, nchw,
        {{"k_splits", 4}});
}

TEST_CASE("the portable conv2d is right where the contract's small layers do not take it") {
  Queue queue = make_queue();
  SKIP_UNLESS(long_form() || queue.device().info().type == DeviceType::gpu,
              "on a CPU, their builds are for WEFT_TEST_LONG");
  const auto check = [&](Scalar type, const verify::conv2d::Layer& layer,
                         verify::images::ImageStorage storage, const Settings& settings = {}) {
    const verify::Case test_case = make_case(type, layer, storage, storage);
    if (!dispatch::why_unsupported(test_case.problem, queue.device().info()).empty()) return;
    INFO(test_case.description, " ", to_string(settings));
    verify::Trial trial{queue, verify::find_contract("conv2d"), test_case};
    CHECK(trial.verify(trial.call(ops::conv2d::portable_variant, settings)) == "");
  };
  for (const auto storage : {nhwc, nchw}) {
    check(Scalar::f16, {{2, 12, 17, 19}, 12, 14, {.padding = 6, .groups = 12}, true, storage},
          storage);
    check(Scalar::f32, {{2, 12, 17, 19}, 12, 3, {.padding = 1, .groups = 12}, true, storage},
          storage,
          {{"item_rows", storage == nhwc ? 4 : 7}, {"item_columns", storage == nhwc ? 4 : 1}});
  }
  for (const Scalar type : {Scalar::f32, Scalar::f64})
    check(type, {{2, 7, 9, 11}, 21, 3, {.padding = 1}, true}, scattered,
          {{"sliding", 0}, {"k_splits", 1}});
}

TEST_CASE("random layers agree with the reference") {
  SKIP_UNLESS(long_form(), "their many builds are for WEFT_TEST_LONG");
  Queue queue = make_queue();
  Dice dice;
  for (int round = 0; round < 60; ++round) {
    const auto groups = dice.among<std::size_t>({1, 1, 2, 3, 24});
    const auto channels = dice.among<std::size_t>({1, 1, 3, 8, 20, 64});
    const auto filters = dice.among<std::size_t>({1, 1, 2, 5, 16, 72});
    verify::conv2d::Layer layer{
        .input = {dice.from(1, 3), groups * channels, dice.from(9, 20), dice.from(9, 40)},
        .filters = groups * filters,
        .size = dice.size(1, 5),
        .options = {.stride = dice.size(1, 3),
                    .padding = dice.size(0, 5),
                    .dilation = dice.size(1, 2),
                    .groups = groups,
                    .activation =
                        dice.among({Activation::none, Activation::relu, Activation::gelu})},
        .has_bias = round % 2 == 0};
    if (dice.from(0, 1) == 1) layer.residual = dice.storage();
    const Scalar type = dice.type();
    const std::array storages{dice.storage(), dice.storage()};
    check_variants(queue, "conv2d",
                   verify::conv2d::make_case(type, layer, storages[0], storages[1]));
  }
}

TEST_CASE("random poolings agree with the reference") {
  SKIP_UNLESS(long_form(), "their many builds are for WEFT_TEST_LONG");
  Queue queue = make_queue();
  Dice dice;
  for (int round = 0; round < 60; ++round) {
    const Shape input{dice.from(1, 3), dice.among<std::size_t>({1, 3, 16, 40}), dice.from(24, 40),
                      dice.from(24, 70)};
    const Size2d window = round % 3 == 0 ? dice.size(16, 24) : dice.size(1, 5);
    Pool2dOptions options{
        .window = window,
        .stride = dice.size(0, 3),
        .padding = {dice.from(0, window.height - 1), dice.from(0, window.width - 1)},
        .counts_padding = round % 2 == 0};
    if (round % 5 == 0) options = {};
    const Scalar type = dice.type();
    const Pooling pooling = dice.among({Pooling::max, Pooling::average});
    const std::array storages{dice.storage(), dice.storage()};
    check_variants(
        queue, "pool2d",
        verify::pool2d::make_case(type, pooling, input, options, storages[0], storages[1]));
  }
}

}  // namespace weft::test
