#include <fmt/core.h>

#include "ops/top_k/top_k.hpp"
#include "verify/common/ranking.hpp"
#include "verify/contract.hpp"

namespace weft::verify::top_k {
namespace {

using namespace ops::top_k;

bool is_same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const Sizes sizes{test_case.problem};
  const HostArray& x = before[x_role];
  const bool descending = test_case.problem.options.as<ops::TopKProblem>().descending;
  const Shape rows = x.operand().layout.shape.without(sizes.axis);
  // A benchmark's rows are sampled.
  const std::size_t spacing = 1 + x.operand().layout.count() / (1 << 22);
  for (std::size_t row = 0; row < sizes.rows; row += spacing) {
    Shape from = dispatch::index_of(row, rows).with(sizes.axis, 0), to = from;
    for (const std::size_t index : first_in_order(x, from, sizes.axis, sizes.k, descending)) {
      from[sizes.axis] = index;
      for (const Role role : {values_role, indices_role}) {
        const double expected = role == values_role ? x[from] : static_cast<double>(index);
        if (!after[role].operand().is_given() || is_same(after[role][to], expected)) continue;
        return fmt::format("{} {} of row {} is {}, but should be {}",
                           role == values_role ? "value" : "index", to[sizes.axis], row,
                           after[role][to], expected);
      }
      ++to[sizes.axis];
    }
  }
  return {};
}

Case make_case(Scalar type, const Shape& shape, std::size_t axis, std::size_t k,
               bool descending = true, Scalar index_type = Scalar::i32) {
  Shape kept = shape;
  kept[axis] = k;
  return {.description = fmt::format("the {} {} of {} of {} along axis {}", k,
                                     descending ? "largest" : "smallest", to_string(shape),
                                     to_string(type), axis),
          .problem = {{dispatch::Operand{type, Layout::packed(shape)},
                       {type, Layout::packed(kept)},
                       {index_type, Layout::packed(kept)}},
                      ops::TopKProblem{axis, descending}},
          .is_large = Layout{shape}.count() > 30'000};
}

Case filled(Case made, const char* how, double (*key)(std::size_t)) {
  made.description += fmt::format(", {}", how);
  made.fill = [key](std::span<HostArray> operands) { operands[x_role].generate(key); };
  return made;
}

double special_key(std::size_t number) {
  constexpr std::array<double, 7> keys{0.0, -0.0, 1.5, -2, INFINITY, -INFINITY, NAN};
  return keys.at(scramble(number) % keys.size());
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  std::vector<Case> cases{
      make_case(f32, {3, 5}, 1, 0), make_case(f32, {1}, 0, 1),
      make_case(f32, {2, 77, 3}, 1, 77, false),
      filled(make_case(f32, {3, 200}, 1, 190), "with ties and special values", special_key),
      filled(make_case(bf16, {2, 50}, 1, 50, false), "with ties and special values", special_key),
      make_case(i8, {90, 2}, 0, 7, false, i64), make_case(f32, {2, 8300}, 1, 50),
      // Each of the first work-items has only entries that are among the largest.
      filled(make_case(f32, {1, 16'384}, 1, 64), "in a comb",
             [](std::size_t i) { return -static_cast<double>(i % 256); }),
      filled(make_case(f32, {2, 5000}, 1, 2048), "with ties and special values", special_key),
      filled(make_case(bf16, {9001, 2}, 0, 9000, true, i64), "with ties and special values",
             special_key),
      make_case(f32, {1100, 300}, 1, 3), make_case(f64, {2100}, 0, 300),
      make_case(f32, {3, 40'001}, 1, 40'001, false),
      filled(make_case(f16, {2, 300'000}, 1, 5), "rising",
             [](std::size_t i) { return static_cast<double>(i) / 16; })};

  Case& strided = cases.emplace_back(make_case(f32, {4, 30}, 1, 30));
  strided.description += ", strided, for indices alone";
  strided.problem.operands[x_role].layout = {{4, 30}, {1, 5}, 2};
  strided.problem.operands[values_role] = {};
  strided.problem.operands[indices_role].layout = {{4, 30}, {70, 2}, 1};
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return make_case(asked.type, {asked.shape[0], asked.shape[1]}, 1, asked.shape[2]);
}

std::vector<std::size_t> default_shape(const DeviceInfo&) {
  return {64, 128'256, 50};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::top_k_operation,
                                         .cost = traffic_cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "RxCxK",
                                         .default_shape = default_shape,
                                         .bench_case = bench_case};

}  // namespace weft::verify::top_k
