#include <algorithm>
#include <map>
#include <numeric>

#include "ops/scatter/scatter.hpp"
#include "verify/common/movement.hpp"

namespace weft::verify::scatter {
namespace {

using namespace ops::scatter;

Reference reference(const Case&, std::span<const HostArray> operands) {
  const Shape& picks = operands[1].operand().layout.shape;
  std::map<double, std::size_t> source_of;
  for (std::size_t i = 0; i < operands[1].operand().layout.count(); ++i)
    source_of[operands[1][dispatch::index_of(i, picks)]] = i;
  return [operands, picks, source_of = std::move(source_of)](std::size_t, const Shape& index) {
    const auto source = source_of.find(static_cast<double>(index[0]));
    if (source == source_of.end()) return Expected{operands[2][index], 0};
    return Expected{
        operands[0][movement::list_shape(index, dispatch::index_of(source->second, picks))], 0};
  };
}

/// With indices that do not repeat as long as there are rows left. The first is `first`.
Case distinct(Case made, double first = 0) {
  made.reads_outputs = true;
  made.fill = [first](std::span<HostArray> operands) {
    const std::size_t rows = std::max<std::size_t>(
        {operands[2].operand().layout.shape[0], operands[1].operand().layout.count(), 1});
    std::size_t jump = rows * 5 / 8 + 1;
    while (std::gcd(jump, rows) != 1) ++jump;
    operands[1].generate(
        [&](std::size_t i) { return static_cast<double>(i * jump % rows) + first; });
  };
  return made;
}

Case make_case(const Shape& table, Scalar type, const Shape& picks,
               Scalar index_type = Scalar::i32) {
  return distinct(movement::packed_case(indexing, table, type, picks, index_type));
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  std::vector<Case> cases{make_case({5, 3}, f32, {0}),         make_case({4}, f32, {}),
                          make_case({3000}, f32, {7, 130}),    make_case({9, 1031}, f32, {5}),
                          make_case({40, 3, 8}, f16, {2, 11}), make_case({300, 7}, u8, {200}, u64),
                          make_case({3000, 256}, f32, {2003})};

  Case& strided = cases.emplace_back(make_case({50, 9}, f32, {6, 5}));
  strided.description += ", all strided";
  strided.problem.operands[0].layout = {{6, 5, 9}, {6, 1, 40}, 2};
  strided.problem.operands[1].layout = {{6, 5}, {2, 13}, 1};
  strided.problem.operands[2].layout = {{50, 9}, {1, 53}, 3};

  Case& bad = cases.emplace_back(distinct(make_case({10, 13}, f32, {20}), -4));
  bad.description += ", unchecked and partly out of range";
  bad.problem.options = Indexing::Options{.skips_check = true};
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return make_case({2 * asked.shape[0], asked.shape[1]}, asked.type, {asked.shape[0]}, Scalar::i64);
}

Cost cost(const dispatch::Problem& problem) {
  return movement::moving_cost(indexing, problem);
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const std::size_t rows = streaming_shape(device)[0] / 256;
  return {rows / 2, 256};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::scatter_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxW",
                                         .default_shape = default_shape,
                                         .bench_case = bench_case};

}  // namespace weft::verify::scatter
