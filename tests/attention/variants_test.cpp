// The kernels against the reference beyond their contract cases, and the reference against faults.
#include <vector>

#include "attention/fixture.hpp"
#include "verify/attention/cases.hpp"
#include "verify/trial.hpp"

namespace weft::test {

using verify::attention::make_case;
using verify::attention::Recipe;
using verify::attention::Storage;

TEST_CASE("attention's check fails a result with keys left out or the mask one off") {
  Queue& queue = shared_queue();
  const verify::Contract& contract = verify::find_contract("attention");
  // The type with the widest tolerance. The causal call loses its last key, and so moves the mask.
  for (const bool causal : {false, true}) {
    const std::size_t keys = causal ? 64 : 2048;
    verify::Trial trial{queue, contract,
                        make_case({Scalar::bf16, {1, 1, 20, 256}, keys, 1, causal})};
    dispatch::Call call = trial.call(*contract.operation.variants.front());
    call.variant = {};
    CHECK(trial.verify(call) == "");

    const std::size_t kept = keys - (causal ? 1 : 32);
    const View k = call.views[1]->slice(2, 0, kept);
    const View v = call.views[2]->slice(2, 0, kept);
    std::vector<const View*> views{call.views.begin(), call.views.end()};
    views[1] = &k;
    views[2] = &v;
    call.views = views;
    CHECK_CONTAINS(trial.verify(call), "should be");
  }
}

namespace {

void check_recipes(Queue& queue, Scalar type, std::size_t head_dim) {
  for (const Recipe& recipe : {
           Recipe{type, {3, 20, 450, head_dim}, 450, 2, true, Storage::interleaved},
           Recipe{type, {1, 2, 200, head_dim}, 2100},
           Recipe{type, {2, 8, 1, head_dim}, 1500, 4},
           Recipe{type, {1, 2, 130, head_dim - 1}, 70, 1, true, Storage::misaligned},
           Recipe{.type = type,
           .shape = {3, 20, 450, head_dim},
           .keys = 600,
           .gqa_group = 2,
           .causal = true,
           .window = 300,
           .key_lengths = {590, 77, 256},
           .query_lengths = {450, 77, 130}},
           Recipe{.type = type,
           .shape = {1, 2, 200, head_dim},
           .keys = 2100,
           .mask = Shape{200, 2100},
           .bias = Shape{2, 1, 2100}},
       }) {
    const verify::Case made = make_case(recipe);
    verify::Trial trial{queue, verify::find_contract("attention"), made};
    for (const dispatch::Variant* variant : attention_variants(queue, made.problem)) {
      INFO(variant->name, ": ", made.description);
      CHECK(trial.verify(trial.call(*variant)) == "");
    }
  }
}

}  // namespace

TEST_CASE("attention's variants agree with the reference at each head size") {
  SKIP_UNLESS(long_form(), "each head size and type is a program of its own");
  for (const Scalar type : {Scalar::f16, Scalar::bf16, Scalar::f32}) {
    for (const std::size_t head_dim : {8U, 64U, 128U, 160U, 256U}) {
      const std::string name = std::string{to_string(type)} + " " + std::to_string(head_dim);
      SUBCASE(name.c_str()) {
        check_recipes(shared_queue(), type, head_dim);
      }
    }
  }
}

}  // namespace weft::test
