// Scan's cases, and the serial scan that verifies them.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/destroyed_last.hpp"
#include "ops/common/operator.hpp"
#include "ops/scan/scan.hpp"
#include "verify/contract.hpp"

namespace weft::verify::scan {
namespace {

using namespace ops::scan;

/// Slides and mirrorings of a line: an odd number turns round all that follow it. This is not
/// commutative, and never forgets an element.
const Operator& mirroring_sum() {
  static const Operator& op = base::destroyed_last(Operator{"a % 2 == 0 ? a + b : a - b", "0"});
  return op;
}

/// One row of the input and of the output.
template <class T>
struct HostRow {
  const T* in;
  const T* out;
  std::size_t in_stride;
  std::size_t out_stride;
  std::size_t length;
  bool is_exclusive;
};

template <std::integral T>
std::string verify_row(const HostRow<T>& row, bool mirrors) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < row.length; ++i) {
    const std::uint64_t before = sum;
    const auto element = static_cast<std::uint64_t>(row.in[i * row.in_stride]);
    sum = mirrors && sum % 2 != 0 ? sum - element : sum + element;
    const auto expected = static_cast<T>(row.is_exclusive ? before : sum);
    if (const T found = row.out[i * row.out_stride]; found != expected)
      return fmt::format("element {} is {}, but should be {}", i, found, expected);
  }
  return {};
}

/// Each addition rounds a partial sum, which is at most twice the largest prefix, and the errors of
/// random data grow as the root of their number. A scan in tiles has few additions in a row.
/// f16 and bf16 are added as f32, and each result is rounded once.
template <class T>
std::string verify_row(const HostRow<T>& row, bool /*mirrors*/) {
  using Value = std::conditional_t<ShortFloat<T>, float, T>;
  constexpr double roundoff = std::numeric_limits<Value>::epsilon() / 2;
  const double last_roundoff = ShortFloat<T> ? unit_roundoff(type_of<T>().scalar) : 0;
  double sum = 0;
  double lost = 0;
  double largest = 0;
  for (std::size_t i = 0; i < row.length; ++i) {
    const double before = sum + lost;
    const double element = static_cast<Value>(row.in[i * row.in_stride]);
    const double next = sum + element;
    const double taken = next - sum;
    lost += (sum - (next - taken)) + (element - taken);
    sum = next;
    largest = std::max(largest, std::abs(sum));

    const double expected = row.is_exclusive ? before : sum + lost;
    const double found = static_cast<Value>(row.out[i * row.out_stride]);
    const double additions =
        std::min(static_cast<double>(i), 4096.0) + static_cast<double>(i) / 1024;
    const double drift = 4 * roundoff * largest * std::sqrt(additions);
    const double tolerance = drift + (std::abs(expected) + drift) * last_roundoff;
    if (std::abs(found - expected) <= tolerance) continue;
    return fmt::format("element {} is {}, but should be {} within {:.2g}", i, found, expected,
                       tolerance);
  }
  return {};
}

template <class T>
std::string verify_rows(const Rows& rows, const HostArray& in, const HostArray& out) {
  const bool mirrors = rows.problem.code[0].code == mirroring_sum().state();
  const Shape others = in.operand().layout.shape.without(rows.axis);
  const Shape& in_strides = in.operand().layout.strides;
  const Shape& out_strides = out.operand().layout.strides;
  for (std::size_t number = 0; number < rows.count; ++number) {
    const Shape index = dispatch::index_of(number, others).with(rows.axis, 0);
    const auto start = [&](const Shape& strides) {
      return std::inner_product(index.begin(), index.end(), strides.begin(), std::size_t{0});
    };
    const HostRow<T> row{in.data<T>() + start(in_strides),
                         out.data<T>() + start(out_strides),
                         in_strides[rows.axis],
                         out_strides[rows.axis],
                         rows.length,
                         rows.problem.options.as<Options>().exclusive};
    if (const std::string wrong = verify_row(row, mirrors); !wrong.empty())
      return fmt::format("in row {}, {}", number, wrong);
  }
  return {};
}

struct Sample {
  Layout in;
  Layout out = in;
  std::size_t axis = in.shape.rank() - 1;
  std::string_view remark{};
};

Case case_of(const Sample& sample, Scalar type, const Operator& op, bool is_exclusive) {
  return {.description =
              fmt::format("{} {} of {} along axis {}{}", is_exclusive ? "exclusive" : "inclusive",
                          to_string(sample.in.shape), to_string(type), sample.axis, sample.remark),
          .problem = {.operands = {{{type, sample.in}, {type, sample.out}}},
                      .options = Options{sample.axis, is_exclusive},
                      .code = {dispatch::CodeRef{op.state()}}},
          .is_large = sample.in.count() > 20'000};
}

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const Rows rows{test_case.problem};
  if (rows.length == 0) return {};
  switch (rows.type) {
    case Scalar::f32: return verify_rows<float>(rows, before[0], after[1]);
    case Scalar::f64: return verify_rows<double>(rows, before[0], after[1]);
    case Scalar::f16: return verify_rows<Half>(rows, before[0], after[1]);
    case Scalar::bf16: return verify_rows<BFloat16>(rows, before[0], after[1]);
    case Scalar::i8:
    case Scalar::u8: return verify_rows<std::uint8_t>(rows, before[0], after[1]);
    case Scalar::i16:
    case Scalar::u16: return verify_rows<std::uint16_t>(rows, before[0], after[1]);
    case Scalar::i32:
    case Scalar::u32: return verify_rows<std::uint32_t>(rows, before[0], after[1]);
    default: return verify_rows<std::uint64_t>(rows, before[0], after[1]);
  }
}

std::vector<Case> contract_cases() {
  std::vector<Sample> samples;
  for (const Shape& shape : std::initializer_list<Shape>{{0},
                                                         {3, 0},
                                                         {0, 3},
                                                         {1},
                                                         {33},
                                                         {2560},
                                                         {9001},
                                                         {300, 7},
                                                         {21, 100},
                                                         {5, 777},
                                                         {3, 3500},
                                                         {3, 300'001},
                                                         {7'000'003}})
    samples.push_back({Layout::packed(shape)});
  samples.push_back(
      {.in = {{7001}, {1}, 3}, .out = {{7001}, {1}, 8}, .remark = ", at an odd offset"});
  samples.push_back({.in = {{70'001}, {3}, 1}, .out = {{70'001}, {2}, 5}, .remark = ", with gaps"});
  samples.push_back({.in = {{2, 40}, {0, 1}}, .out = {{2, 40}, {1, 2}}, .remark = ", repeated"});
  samples.push_back({.in = Layout::packed({40, 300}), .axis = 0});
  samples.push_back({.in = {{2, 50, 1, 3}, {500, 7, 9, 2}, 5},
                     .out = {{2, 50, 1, 3}, {1, 2, 0, 110}, 2},
                     .axis = 1,
                     .remark = ", permuted"});

  std::vector<Case> cases;
  for (const Sample& sample : samples) {
    for (const bool is_exclusive : {false, true}) {
      cases.push_back(case_of(sample, Scalar::u64, mirroring_sum(), is_exclusive));
    }
  }
  for (const bool is_exclusive : {false, true}) {
    for (const Layout& layout : {Layout::packed({5120}), Layout{{3, 2001}, {2003, 1}, 1}})
      cases.push_back(case_of({layout}, Scalar::f32, Operator::sum(), is_exclusive));
  }
  for (const Scalar type : {Scalar::f16, Scalar::i8}) {
    cases.push_back(case_of({{{3, 2001}, {2003, 1}, 1}}, type, Operator::sum(), true));
    cases.push_back(case_of({Layout::packed({2, 300'000})}, type, Operator::sum(), false));
  }
  return cases;
}

Case bench_case(const Benchmark& asked) {
  constexpr std::size_t short_side = 1024;
  const std::size_t count = asked.shape[0];
  const std::size_t long_side = base::ceil_div(count, short_side);
  const Sample sample = asked.form == "rows" ? Sample{Layout::packed({long_side, short_side})}
                        : asked.form == "columns"
                            ? Sample{.in = Layout::packed({short_side, long_side}), .axis = 0}
                            : Sample{Layout::packed({count})};
  return case_of(sample, asked.type, Operator::sum(), asked.form == "exclusive");
}

Cost cost(const dispatch::Problem& problem) {
  const auto count = static_cast<double>(problem.operands[0].layout.count());
  return {count, 2 * count * static_cast<double>(size_of(problem.operands[0].type))};
}

constexpr std::array<std::string_view, 3> forms{"exclusive", "rows", "columns"};

}  // namespace

extern constinit const Contract contract{.operation = ops::scan_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::scan
