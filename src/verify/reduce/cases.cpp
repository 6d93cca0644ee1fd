#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "fusion/formula.hpp"
#include "ops/reduce/reduce.hpp"
#include "verify/contract.hpp"

namespace weft::verify::reduce {
namespace {

using namespace ops::reduce;

using OperatorKind = ops::OperatorCode::Kind;

/// A u32 stands for the map x -> m x + c modulo 2^16, with m in its upper half. Composing such maps
/// is associative, but not commutative.
Operator composition() {
  return {"(a >> 16) * (b >> 16) << 16 | ((a & 0xffff) * (b >> 16) + b & 0xffff)", "0x10000"};
}

std::uint32_t compose(std::uint32_t first, std::uint32_t second) {
  const std::uint32_t factor = second >> 16;
  return (((first >> 16) * factor % 65536) << 16) + (first % 65536 * factor + second) % 65536;
}

/// What a case computes. Each costs a build, so the layouts share them.
struct Task {
  std::string_view name;
  Operator op = Operator::sum();
  Scalar type = Scalar::f32;
  Scalar result = type;
  bool finds_index = false;
};

Case make_case(const Task& task, const Layout& x, std::optional<std::size_t> axis = {},
               const std::optional<Layout>& factor = {}) {
  const View x_view = fusion::placeholder(0, task.type);
  const Expression expression = factor ? x_view * fusion::placeholder(1, task.type) : x_view;
  Case made{
      .description = fmt::format("{} of {} {} with strides {}{}", task.name, to_string(x.shape),
                                 to_string(task.type), to_string(x.strides),
                                 axis ? fmt::format(", along axis {}", *axis) : ""),
      .is_large = x.count() > 100'000};
  dispatch::Problem& problem = made.problem;
  problem.operands[0] = {task.type, x};
  if (factor) problem.operands[1] = {task.type, *factor};
  problem.operands[fusion::max_inputs] = {task.result,
                                          Layout::packed(axis ? x.shape.without(*axis) : Shape{})};
  problem.options = Options{axis, task.finds_index};
  problem.code = {fusion::lower(expression).value().formula, {task.op.state()}};

  if (task.op.state()->kind == OperatorKind::custom) {
    // Odd factors lose no bits, so every element counts.
    made.fill = [](std::span<HostArray> operands) {
      operands[0].generate(
          [](std::size_t i) { return static_cast<double>(scramble(i) >> 32 | 0x10000); });
    };
  } else if (task.finds_index) {
    // The best value comes several times in a long axis.
    const auto values = std::clamp<std::size_t>(Reduction{problem}.length() / 4, 2, 1 << 24);
    made.fill = [values](std::span<HostArray> operands) {
      operands[0].generate(
          [=](std::size_t i) { return static_cast<double>(scramble(i + 1) % values); });
    };
  }
  return made;
}

/// Calls `visit` with the index of each element that counts towards one result, in order.
template <class Visit>
void for_each_element(const Reduction& reduction, const Shape& output, const Visit& visit) {
  const Shape& shape = reduction.shape;
  if (reduction.length() == 0) return;
  if (shape.rank() == 0) return visit(shape);
  const std::size_t axis = reduction.axis.value_or(shape.rank() - 1);
  for (std::size_t done = 0; done < reduction.length(); done += shape[axis]) {
    Shape index = reduction.axis ? output.with(axis, 0) : dispatch::index_of(done, shape);
    for (; index[axis] < shape[axis]; ++index[axis]) visit(index);
  }
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  return [operands, reduction = Reduction{test_case.problem}](std::size_t, const Shape& output) {
    const OperatorKind kind = reduction.op.kind;
    const double sign = kind == OperatorKind::min ? -1 : 1;
    double sum = 0, squares = 0, best = -std::numeric_limits<double>::infinity();
    std::size_t count = 0, best_index = 0;
    std::uint32_t composed = 0x10000;
    // A sum of integers outgrows a double's digits, and may wrap around.
    const Scalar type = reduction.result.type;
    std::uint64_t whole_sum = 0;
    for_each_element(reduction, output, [&](const Shape& index) {
      const double x = operands[0][index] * (reduction.inputs.size() > 1 ? operands[1][index] : 1);
      sum += x;
      squares += x * x;
      if (type == Scalar::i64)
        whole_sum += static_cast<std::uint64_t>(static_cast<std::int64_t>(x));
      if (sign * x > best) std::tie(best, best_index) = std::pair{sign * x, count};
      if (kind == OperatorKind::custom) composed = compose(composed, static_cast<std::uint32_t>(x));
      ++count;
    });
    if (reduction.finds_index) return Expected{static_cast<double>(best_index)};
    if (kind == OperatorKind::custom) return Expected{static_cast<double>(composed)};
    if (kind != OperatorKind::sum) return Expected{sign * best};
    if (type == Scalar::i64)
      return Expected{static_cast<double>(static_cast<std::int64_t>(whole_sum))};
    // With random signs, sums and their errors both grow as the root of the squares.
    return Expected{sum, 64 * unit_roundoff(fusion::value_type(type)) * std::sqrt(squares) +
                             unit_roundoff(type) * (std::abs(sum) + 0x1p-14)};
  };
}

std::vector<Case> contract_cases() {
  const Task sum{"sum"};
  const Task argmax{"argmax", Operator::max(), Scalar::f32, Scalar::i64, true};
  const Task ordered{"composition", composition(), Scalar::u32};
  std::vector<Case> cases;
  for (const Shape& shape : {Shape{0}, Shape{}, Shape{1}})
    cases.push_back(make_case(sum, Layout::packed(shape)));
  cases.push_back(make_case(sum, Layout::packed({5, 0}), 1));
  cases.push_back(make_case(sum, Layout::packed({5, 0}), 0));

  for (const Task& task : {sum, argmax, ordered}) {
    for (const Layout& layout :
         {Layout::packed({7}), Layout::packed({40'003}), Layout::packed({1'100'003}),
          Layout{{1001}, {1}, 3}, Layout{{45, 77}, {1, 45}}, Layout{{3, 30, 37}, {2000, 40, 1}}}) {
      cases.push_back(make_case(task, layout));
    }
    for (const Shape& shape : {Shape{1100, 3}, Shape{37, 64}, Shape{3, 4099}, Shape{2100, 12},
                               Shape{601, 1043}, Shape{3, 100'001}}) {
      for (const std::size_t axis : {0U, 1U})
        cases.push_back(make_case(task, Layout::packed(shape), axis));
    }
    Case& gaps = cases.emplace_back(make_case(task, {{4, 19, 5, 6}, {2000, 70, 13, 2}, 5}, 1));
    gaps.problem.operands[fusion::max_inputs].layout = {{4, 5, 6}, {1, 4, 23}, 2};
  }

  // Beyond 2^53, where a double would round.
  cases.push_back(make_case({"sum", sum.op, Scalar::u64, Scalar::i64}, Layout::packed({4001})));

  const Layout matrix = Layout::packed({33, 500});
  for (const auto axis : {std::optional<std::size_t>{}, {0}, {1}}) {
    cases.push_back(
        make_case({"dot", sum.op, Scalar::f16}, matrix, axis, Layout{matrix.shape, {0, 1}}));
  }
  return cases;
}

Case bench_case(const Benchmark& asked) {
  const std::string_view form = asked.form;
  const Layout all = Layout::packed({asked.shape[0]});
  if (form == "max") return make_case({form, Operator::max(), asked.type}, all);
  if (form == "argmax")
    return make_case({form, Operator::max(), asked.type, Scalar::i64, true}, all);
  if (form == "ordered") {
    if (asked.type != Scalar::u32) throw InvalidArgument{"reduce's form 'ordered' takes u32"};
    return make_case({form, composition(), asked.type}, all);
  }
  if (form == "dot" && is_integer(asked.type))
    throw InvalidArgument{"reduce's form 'dot' takes floating types"};
  // A sum of small integers should not wrap around, nor one of f16 overflow.
  const Task sum{"sum", Operator::sum(), asked.type,
                 is_integer(asked.type) ? Scalar::i64 : fusion::value_type(asked.type)};
  if (form.empty()) return make_case(sum, all);
  if (form == "dot") return make_case(sum, all, {}, all);
  const std::size_t columns = form.ends_with("_3") ? 3 : form.ends_with("_32") ? 32 : 4096;
  return make_case(sum, Layout::packed({base::ceil_div(all.count(), columns), columns}),
                   form.starts_with("rows") ? 1 : 0);
}

Cost cost(const dispatch::Problem& problem) {
  const Reduction reduction{problem};
  const std::size_t each = reduction.formula.count(fusion::Instruction::Kind::operation) + 1;
  return {static_cast<double>(Layout::packed(reduction.shape).count()) * static_cast<double>(each),
          bytes_of(problem)};
}

/// The last six sum each row or each column, of a matrix whose rows hold 4096, 32 or 3 elements.
constexpr std::array<std::string_view, 10> forms{"max",    "argmax",   "ordered", "dot",
                                                 "rows",   "columns",  "rows_32", "columns_32",
                                                 "rows_3", "columns_3"};

}  // namespace

extern constinit const Contract contract{.operation = ops::reduce_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::reduce
