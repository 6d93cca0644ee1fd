#include <fmt/core.h>

#include "ops/sample/sample.hpp"
#include "verify/common/philox.hpp"
#include "verify/common/ranking.hpp"
#include "verify/contract.hpp"

namespace weft::verify::sample {
namespace {

using namespace ops::sample;

constexpr std::uint64_t seed = 0x12345'6789abcd, stream = 0x7'fffffffe;

/// The tokens that a row may draw: one, or its neighbours too where rounding could decide.
std::vector<std::size_t> allowed_tokens(const Case& test_case, const HostArray& logits, Shape index,
                                        double chance) {
  const std::size_t last = index.rank() - 1;
  std::vector<std::size_t> order =
      first_in_order(logits, index, last, candidates_of(test_case.problem), true);
  const auto logit = [&](std::size_t token) {
    index[last] = token;
    return logits[index];
  };
  const double top = logit(order[0]);
  if (test_case.problem.options.as<Options>().draws_from_all) std::ranges::sort(order);
  std::erase_if(order, [&](std::size_t token) { return logit(token) == -INFINITY; });
  std::vector<double> sums;
  sums.reserve(order.size());
  for (const std::size_t token : order) {
    const double gap = logit(token) - top;
    sums.push_back((sums.empty() ? 0 : sums.back()) +
                   std::exp(gap * test_case.scalars[sharpness_role].real()));
  }
  const auto reach = [&](double wanted) {
    return std::ranges::lower_bound(sums, std::min(wanted, sums.back())) - sums.begin();
  };
  const auto drawn = [&](double error) {
    const auto end = reach(test_case.scalars[top_p_role].real() * sums.back() * error);
    return std::min(reach(chance * sums[static_cast<std::size_t>(end)] * error), end);
  };
  return {order.begin() + drawn(1 - 1e-5), order.begin() + drawn(1 + 1e-5) + 1};
}

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const HostArray &step = before[step_role], &tokens = after[tokens_role];
  const Layout& layout = tokens.operand().layout;
  const std::uint64_t own_stream =
      stream + (step.operand().is_given() ? *step.data<std::uint32_t>() : 0);
  for (std::size_t row = 0; row < layout.count(); ++row) {
    const Shape index = dispatch::index_of(row, layout.shape);
    const double chance = ((philox(seed, own_stream, row)[0] >> 8) + 1) * 0x1p-24;
    const auto allowed =
        allowed_tokens(test_case, before[logits_role], index.with(index.rank(), 0), chance);
    const auto is_drawn = [&](std::size_t token) {
      return static_cast<double>(token) == tokens[index];
    };
    if (std::ranges::none_of(allowed, is_drawn))
      return fmt::format("row {} drew {}, but should draw {}", row, tokens[index], allowed.front());
  }
  return {};
}

Case make_case(Scalar type, const Shape& shape, std::size_t top_k, double top_p, double sharpness,
               Scalar token_type = Scalar::i32) {
  return {
      .description = fmt::format("{} of {}, top {} and {}, at a temperature of {}",
                                 to_string(shape), to_string(type), top_k, top_p, 1 / sharpness),
      .problem = {{dispatch::Operand{type, Layout::packed(shape)},
                   {},
                   {token_type, Layout::packed(shape.without(shape.rank() - 1))}},
                  Options{top_k, top_k == 0 && top_p == 1}},
      .scalars = {sharpness, top_p, seed, stream},
      .is_large = Layout{shape}.count() > 30'000};
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  std::vector<Case> cases{
      make_case(f32, {0, 9}, 0, 1, 1),       make_case(f32, {1}, 0, 1, 1),
      make_case(f32, {3, 7, 50}, 0, 1, 2),   make_case(f32, {20, 200}, 40, 0.8, 8),
      make_case(f32, {9, 100}, 0, 0, 1),     make_case(f16, {20, 70}, 500, 0.5, 4, i64),
      make_case(f32, {8, 5000}, 0, 0.9, 10), make_case(f32, {8, 50'000}, 50, 0.95, 500)};

  Case& masked = cases.emplace_back(make_case(f32, {30, 90}, 0, 1, 1));
  masked.description += ", mostly masked, strided, with a step";
  masked.problem.operands[logits_role].layout = {{30, 90}, {1, 33}, 2};
  masked.problem.operands[step_role] = {u32, {{1}, {1}, 1}};
  masked.problem.operands[tokens_role].layout = {{30}, {3}, 1};
  masked.fill = [](std::span<HostArray> operands) {
    operands[logits_role].generate(
        [](std::size_t i) { return i % 17 == 0 ? static_cast<double>(i % 3) : -INFINITY; });
  };
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return make_case(asked.type, Shape{asked.shape}, asked.form == "nucleus" ? 0 : 50, 0.9, 20);
}

std::vector<std::size_t> default_shape(const DeviceInfo&) {
  return {8, 128'256};
}

constexpr std::array<std::string_view, 1> forms{"nucleus"};

}  // namespace

extern constinit const Contract contract{.operation = ops::sample_operation,
                                         .cost = traffic_cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "RxC",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::sample
