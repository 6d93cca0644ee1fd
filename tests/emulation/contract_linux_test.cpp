// The variant "mma" on each emulated GPU. Subcases are named as "gfx90a/gemm".
#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "emulation/plans.hpp"
#include "support/device.hpp"
#include "verify/attention/cases.hpp"
#include "verify/conv2d/cases.hpp"
#include "verify/gemm/cases.hpp"
#include "verify/trial.hpp"

namespace weft::test::emulation {
namespace {

/// One operation on one target.
struct Subject {
  const Target& target;
  const verify::Contract& contract;
  Queue& queue;
  const dispatch::Variant& variant = find_variant(contract.operation, "mma");

  struct Planned {
    dispatch::Plan plan;
    dispatch::Shifts shifts;
    std::vector<dispatch::Tunable> tunables;
  };

  /// As in a search, a setting that the others rule out gives way.
  Planned plan(dispatch::Problem problem, const Settings& settings = {}) const {
    const dispatch::Shifts shifts = take_shifts(problem);
    dispatch::Planner planner{target.device, target.limits, settings, dispatch::assume_it_works,
                              true};
    dispatch::Plan made = variant.plan(problem, planner);
    return {std::move(made), shifts, std::move(planner.tunables)};
  }

  bool takes(const dispatch::Problem& problem) const {
    return has_work(contract.operation, problem) && variant.why_not(problem, target.device).empty();
  }

  /// Gives the number of matrix instructions.
  std::size_t check(const verify::Case& test_case, const Settings& settings = {}) const {
    INFO(test_case.description, " ", to_string(settings));
    const Planned planned = plan(test_case.problem, settings);
    std::size_t instructions = 0;
    std::string failure;
    try {
      failure = verify::Trial{queue, contract, test_case}.verify([&](auto views) {
        dispatch::Bound bound{.shifts = planned.shifts, .scalars = test_case.scalars};
        for (std::size_t i = 0; i < views.size(); ++i) {
          if (views[i] != nullptr && views[i]->layout().count() > 0)
            bound.operands.at(i) = views[i]->buffer().native();
        }
        instructions = run_plan(target, queue, planned.plan, bound);
      });
    } catch (const Fault& fault) {
      failure = fault.what();
    }
    CHECK(failure == std::string{});
    return instructions;
  }

  /// The same for each run.
  template <class T>
  std::vector<T> one_of(const std::vector<T>& choices) const {
    std::seed_seq seed(target.name().begin(), target.name().end());
    return {choices[std::mt19937{seed}() % choices.size()]};
  }
};

void for_each_subject(void (*test)(const Subject&)) {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  // Each subcase enters anew, and should find the real device's programs built.
  static Queue queue = make_queue();
  for (const Target& target : all_targets()) {
    for (const char* operation : {"gemm", "conv2d", "attention"}) {
      SUBCASE((target.name() + "/" + operation).c_str()) {
        test({target, verify::find_contract(operation), queue});
      }
    }
  }
}

/// The short form has one for each type, of those that come to a matrix kernel.
std::vector<verify::Case> contract_cases(const Subject& subject) {
  std::map<Scalar, std::vector<verify::Case>> by_type;
  for (const verify::Case& each : subject.contract.contract_cases()) {
    if (each.is_large || !subject.takes(each.problem)) continue;
    const bool multiplies = subject.contract.cost(each.problem).flops > 0;
    if (long_form() ||
        (multiplies && std::ranges::any_of(subject.plan(each.problem).plan.steps, is_emulated)))
      by_type[each.problem.operands[0].type].push_back(each);
  }
  std::vector<verify::Case> chosen;
  for (const auto& [type, cases] : by_type)
    std::ranges::copy(long_form() ? cases : subject.one_of(cases), std::back_inserter(chosen));
  return chosen;
}

/// More than one tile along each dimension, and a part of the last.
verify::Case awkward_case(std::string_view operation) {
  using verify::images::ImageStorage;
  if (operation == "gemm") {
    return verify::gemm::make_case(
        137, 152, 200, {.type = Scalar::f16, .padding = 8, .alpha = 0.5, .bias = Shape{152}});
  }
  if (operation == "conv2d") {
    return verify::conv2d::make_case(
        Scalar::f16, {{2, 24, 13, 11}, 136, 3, {.padding = 1}, true, ImageStorage::cropped},
        ImageStorage::nhwc, ImageStorage::nhwc);
  }
  return verify::attention::make_case(
      {.type = Scalar::f16, .shape = {1, 2, 141, 64}, .keys = 203, .gqa_group = 2, .causal = true});
}

/// Its first two operands are multiplied. One gets only subnormals, and the other makes up for
/// that.
verify::Case with_subnormals(verify::Case test_case, std::size_t operand) {
  test_case.description += ", with subnormals in operand " + std::to_string(operand);
  test_case.fill = [operand](std::span<verify::HostArray> operands) {
    for (std::size_t i = 0; i < 2; ++i) {
      operands[i].generate([&](std::size_t number) {
        const auto steps = static_cast<double>(verify::scramble(2 * number + i) % 2047) - 1023;
        return steps * (i == operand ? 0x1p-24 : 16);
      });
    }
  };
  return test_case;
}

/// Every combination of the tile's sizes, and every candidate of each other parameter.
std::vector<Settings> settings_to_try(const Subject& subject, const dispatch::Problem& problem) {
  std::vector<Settings> tilings{{}};
  std::vector<Settings> wishes;
  for (const dispatch::Tunable& tunable : subject.plan(problem).tunables) {
    const bool is_size = tunable.name.starts_with("tile_") || tunable.name == "warps";
    for (Settings wish : is_size ? std::exchange(tilings, {}) : std::vector<Settings>{{}}) {
      for (const std::int64_t value : tunable.candidates) {
        wish[tunable.name] = value;
        (is_size ? tilings : wishes).push_back(wish);
      }
    }
  }
  wishes.insert(wishes.end(), tilings.begin(), tilings.end());

  std::set<Settings> distinct;
  for (const Settings& wish : wishes) {
    const Subject::Planned planned = subject.plan(problem, wish);
    if (std::ranges::none_of(planned.plan.steps, is_emulated)) continue;
    Settings granted;
    for (const dispatch::Tunable& tunable : planned.tunables) granted[tunable.name] = tunable.value;
    distinct.insert(granted);
  }
  return {distinct.begin(), distinct.end()};
}

}  // namespace

TEST_CASE("the matrix kernels keep their contracts on every vendor's instructions") {
  for_each_subject([](const Subject& subject) {
    const std::vector<verify::Case> cases = contract_cases(subject);
    CHECK_MESSAGE(!cases.empty(), "the variant takes no case");
    std::size_t matrix_instructions = 0;
    for (const verify::Case& each : cases) matrix_instructions += subject.check(each);
    CHECK(matrix_instructions > 0);
  });
}

TEST_CASE("attention keeps to its lengths, window, mask and bias on every vendor's instructions") {
  for_each_subject([](const Subject& subject) {
    if (subject.contract.operation.name != "attention") return;
    CHECK(subject.check(verify::attention::make_case({.type = Scalar::f16,
                                                      .shape = {2, 2, 37, 64},
                                                      .keys = 301,
                                                      .gqa_group = 2,
                                                      .causal = true,
                                                      .window = 250,
                                                      .key_lengths = {290, 45},
                                                      .query_lengths = {37, 20},
                                                      .mask = Shape{2, 1, 37, 301},
                                                      .bias = Shape{2, 37, 301}}),
                        {{"key_splits", 2}}) > 0);
  });
}

TEST_CASE("few channels and narrow groups reach every vendor's instructions") {
  for_each_subject([](const Subject& subject) {
    if (subject.contract.operation.name != "conv2d") return;
    std::vector<verify::Case> cases = subject.contract.contract_cases();
    std::erase_if(cases, [&](const verify::Case& each) {
      return !subject.takes(each.problem) ||
             verify::conv2d::Convolution{each.problem}.channels() >= 8;
    });
    REQUIRE(cases.size() >= 2);
    for (const verify::Case& each : long_form() ? cases : subject.one_of(cases))
      CHECK(subject.check(each) > 0);
  });
}

TEST_CASE("quantised weights reach every vendor's instructions in each format") {
  for_each_subject([](const Subject& subject) {
    if (subject.contract.operation.name != "gemm") return;
    using enum Quantization;
    std::vector<verify::Case> cases;
    for (const Quantization format : {q8_0, q4_0, q4_k, q6_k}) {
      for (const std::size_t rows : {1U, 3U, 21U}) {
        const std::size_t k = rows == 1 || block_of(format).weights > 32 ? 768 : 608;
        cases.push_back(verify::gemm::make_case(
            rows, 37, k, {.type = Scalar::f16, .offset = rows / 2, .weights = format}));
      }
    }
    for (const verify::Case& each : long_form() ? cases : subject.one_of(cases))
      CHECK(subject.check(each) > 0);
  });
}

TEST_CASE("a persistent group takes several panels of q4_0 weights") {
  for_each_subject([](const Subject& subject) {
    if (subject.contract.operation.name != "gemm" || subject.target.name() != "sm_80") return;
    for (const Scalar type : {Scalar::f16, Scalar::bf16}) {
      const verify::Case narrow =
          verify::gemm::make_case(type == Scalar::f16 ? 1 : 2, 37, 2304,
                                  {.type = type,
                                   .beta = 0.5,
                                   .batch = Shape{type == Scalar::f16 ? 2U : 60U},
                                   .weights = Quantization::q4_0});
      const Settings settings{{"persistent", 1}, {"groups_per_unit", 1}};
      CHECK(subject.plan(narrow.problem, settings).plan.steps.back().kernel.name ==
            "gemm_nibble_gemv");
      CHECK(subject.check(narrow, settings) > 0);
    }
  });
}

TEST_CASE("operands and results whose rows start anywhere need no copy") {
  for_each_subject([](const Subject& subject) {
    if (subject.contract.operation.name != "gemm") return;
    std::vector<verify::Case> cases;
    for (const char* order : {"nnn", "ntn", "tnn", "ttt"}) {
      for (const std::size_t n : {70U, 77U}) {
        cases.push_back(verify::gemm::make_case(
            49, n, 131, {.type = Scalar::f16, .order = order, .offset = n % 4, .batch = {2}}));
      }
    }
    for (const verify::Case& each : long_form() ? cases : subject.one_of(cases)) {
      CHECK(subject.plan(each.problem).plan.steps.size() == 1);
      CHECK(subject.check(each) > 0);
    }
  });
}

TEST_CASE("NVIDIA's register tiles are right in f32, and on tensor cores in TF32 and f64") {
  for_each_subject([](const Subject& mma) {
    if (mma.contract.operation.name != "gemm" || mma.target.name() != "sm_80") return;
    const Subject subject{mma.target, mma.contract, mma.queue, ops::gemm::nvidia_variant};
    for (const verify::gemm::Recipe& recipe :
         {verify::gemm::Recipe{.order = "tnn"},
          {.order = "nnn", .alpha = 2, .beta = 1, .allows_tf32 = true},
          {.type = Scalar::f64, .order = "ntn", .bias = Shape{68}}}) {
      const verify::Case awkward = verify::gemm::make_case(133, 68, 37, recipe);
      const std::vector<Settings> all = settings_to_try(subject, awkward.problem);
      for (const Settings& settings : long_form() ? all : subject.one_of(all))
        subject.check(awkward, settings);
    }
  });
}

TEST_CASE("a product whose scratch would exceed the largest buffer is right in pieces") {
  for_each_subject([](const Subject& roomy) {
    if (roomy.contract.operation.name != "gemm" || roomy.target.name() != "sm_80") return;
    Target target = roomy.target;
    target.device.max_allocation_bytes = 20'000;
    const Subject subject{target, roomy.contract, roomy.queue};
    const verify::Case shaped = verify::gemm::make_case(
        67, 131, 140, {.type = Scalar::f16, .beta = 0.5, .batch = {3}, .bias = Shape{131}});
    const Settings settings{{"k_splits", 2}, {"tile_m", 32}, {"tile_n", 32}};
    CHECK(std::ranges::max(roomy.plan(shaped.problem, settings).plan.scratch_bytes) > 200'000);
    CHECK(std::ranges::max(subject.plan(shaped.problem, settings).plan.scratch_bytes) <= 20'000);
    CHECK(subject.check(shaped, settings) > 0);
  });
}

TEST_CASE("the matrix kernels keep the subnormals of f16 in either operand") {
  for_each_subject([](const Subject& subject) {
    // It alone has an instruction that would lose them.
    if (subject.target.name() != "gfx90a" && !long_form()) return;
    const verify::Case awkward = awkward_case(subject.contract.operation.name);
    CHECK(subject.check(with_subnormals(awkward, 0)) > 0);
    CHECK(subject.check(with_subnormals(awkward, 1)) > 0);
  });
}

TEST_CASE("each tiling of the matrix kernels gives the right result") {
  for_each_subject([](const Subject& subject) {
    const verify::Case awkward = awkward_case(subject.contract.operation.name);
    const std::string refusal = subject.variant.why_not(awkward.problem, subject.target.device);
    CHECK(refusal == std::string{});
    if (!refusal.empty()) return;
    const std::vector<Settings> all = settings_to_try(subject, awkward.problem);
    REQUIRE(!all.empty());
    for (const Settings& settings : long_form() ? all : subject.one_of(all))
      CHECK(subject.check(awkward, settings) > 0);
  });
}

}  // namespace weft::test::emulation
