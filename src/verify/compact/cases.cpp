// Compaction's cases, and the serial loop that verifies them.
#include <cstring>

#include <fmt/core.h>

#include "ops/compact/compact.hpp"
#include "verify/contract.hpp"

namespace weft::verify::compact {
namespace {

using namespace ops::compact;

/// The elements of an operand of one dimension, as bytes.
class Elements {
 public:
  explicit Elements(const HostArray& array)
      : size_{size_of(array.operand().type)},
        step_{size_ * array.operand().layout.strides[0]},
        first_{array.bytes().data() + size_ * array.operand().layout.offset} {}

  bool has_at(std::size_t index, const Elements& other, std::size_t other_index) const {
    return std::memcmp(first_ + index * step_, other.first_ + other_index * other.step_, size_) ==
           0;
  }

 private:
  std::size_t size_;
  std::size_t step_;
  const std::byte* first_;
};

struct Sample {
  Layout values;
  Layout flags = values;
  Layout kept = values;
  unsigned percent_set = 50;
  std::string_view remark{};
};

Case case_of(const Sample& sample, Scalar type, Scalar flag_type, Scalar count_type) {
  const auto fill = [percent = sample.percent_set](std::span<HostArray> operands) {
    operands[flags_operand].generate([percent](std::size_t number) {
      const std::uint64_t bits = scramble(number + 1);
      return bits % 100 < percent ? static_cast<double>(1U << (bits >> 61)) : -0.0;
    });
  };
  return {.description =
              fmt::format("{} of {} by {}, {}% set{}", sample.values.count(), to_string(type),
                          to_string(flag_type), sample.percent_set, sample.remark),
          .problem = {.operands = {{{type, sample.values},
                                    {flag_type, sample.flags},
                                    {type, sample.kept},
                                    {count_type, {{1}, {1}, 3}}}}},
          .is_large = sample.values.count() > 20'000,
          .fill = fill};
}

std::string verify_outputs(const Case& /*test_case*/, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const Elements values{before[values_operand]};
  const Elements kept{after[kept_operand]};
  const Layout& flags = before[flags_operand].operand().layout;
  const std::size_t capacity = after[kept_operand].operand().layout.shape[0];
  std::size_t count = 0;
  std::string wrong;
  visit_scalar(before[flags_operand].operand().type, [&]<class Flag>(Flag) {
    if constexpr (std::is_arithmetic_v<Flag>) {
      const Flag* flag = before[flags_operand].data<Flag>();
      for (std::size_t i = 0; i < flags.shape[0] && wrong.empty(); ++i) {
        if (flag[i * flags.strides[0]] == 0) continue;
        if (count < capacity && !kept.has_at(count, values, i))
          wrong = fmt::format("kept[{}] should be values[{}]", count, i);
        ++count;
      }
    }
  });
  if (!wrong.empty()) return wrong;
  if (const double found = after[count_operand][{0}]; found != static_cast<double>(count))
    return fmt::format("the count is {}, but should be {}", found, count);
  const Elements untouched{before[kept_operand]};
  for (std::size_t i = count; i < capacity; ++i) {
    if (!kept.has_at(i, untouched, i)) return fmt::format("kept[{}] was written, of {}", i, count);
  }
  return {};
}

std::vector<Case> contract_cases() {
  const Layout several = Layout::packed({9001});
  std::vector<Sample> samples;
  for (const std::size_t length : {0UL, 1UL, 37UL, 4096UL, 9001UL, 1'000'003UL})
    samples.push_back({Layout::packed({length})});
  for (const unsigned percent : {0U, 1U, 100U})
    samples.push_back({.values = several, .percent_set = percent});
  samples.push_back({.values = several, .kept = Layout::packed({1000}), .remark = ", into 1000"});
  samples.push_back({.values = several, .kept = Layout::packed({0}), .remark = ", into none"});
  samples.push_back({.values = {{5001}, {1}, 3}, .remark = ", at odd offsets"});
  samples.push_back({.values = {{40'001}, {3}, 1},
                     .flags = {{40'001}, {2}, 16},
                     .kept = {{40'001}, {5}, 2},
                     .remark = ", with gaps"});

  std::vector<Case> cases;
  for (const Sample& sample : samples) {
    cases.push_back(case_of(sample, Scalar::f32, Scalar::u8, Scalar::u32));
    cases.push_back(case_of(sample, Scalar::i16, Scalar::f32, Scalar::i64));
  }
  return cases;
}

Case bench_case(const Benchmark& asked) {
  return case_of({Layout::packed(Shape{asked.shape})}, asked.type, Scalar::u8, Scalar::u64);
}

/// For half of the values kept.
Cost cost(const dispatch::Problem& problem) {
  const auto bytes_of = [&](std::size_t index) {
    const dispatch::Operand& operand = problem.operands[index];
    return static_cast<double>(operand.layout.count() * size_of(operand.type));
  };
  return {0, 1.5 * bytes_of(values_operand) + bytes_of(flags_operand)};
}

}  // namespace

extern constinit const Contract contract{.operation = ops::compact_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .bench_case = bench_case};

}  // namespace weft::verify::compact
