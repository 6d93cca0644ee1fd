// What softmax and the norms are checked on, and against.
#pragma once

#include <array>
#include <string_view>

#include "ops/common/rows/normalization.hpp"
#include "verify/contract.hpp"

namespace weft::verify::rows {

using namespace ops::rows;

/// Packed x and y, with a weight and a bias where the operation has them.
Case packed_case(const Normalization& operation, const Shape& shape, Scalar type = Scalar::f32);

/// The same from one type to another, with vectors of a third.
Case mixed_case(const Normalization& operation, const Shape& shape, Scalar x, Scalar y,
                Scalar vectors);

/// The same with x's random numbers moved to `mean` and stretched to `spread`.
Case shifted_case(const Normalization& operation, const Shape& shape, double mean, double spread);

/// The same with x at `level`, but for a few numbers that are a `step` above it.
Case level_case(const Normalization& operation, const Shape& shape, double level, double step,
                Scalar type = Scalar::f32);

/// The shapes and layouts that every operation on rows must take, and one other type.
std::vector<Case> row_cases(const Normalization& operation, Scalar other_type);

/// In these, y or x is f16, and all else has the benchmark's type.
inline constexpr std::array<std::string_view, 2> row_forms{"to_f16", "from_f16"};

Case bench_rows(const Normalization& operation, const Benchmark& asked);

std::vector<std::size_t> default_rows(const DeviceInfo& device);

Cost cost(const Normalization& operation, const dispatch::Problem& problem);

template <const Normalization& rule>
Cost cost_of(const dispatch::Problem& problem) {
  return cost(rule, problem);
}

/// The sets of x, numbered in row-major order.
class Sets {
 public:
  Sets(const Normalization& operation, const HostArray& x);

  std::size_t set_of(const Shape& index) const;
  std::size_t numbers_in_each() const { return numbers_; }

  /// What `describe` makes of each set's numbers.
  template <typename Description>
  std::vector<Description> describe_each(Description (*describe)(std::span<const double>)) const {
    std::vector<Description> described(count());
    in_parallel([&](std::size_t set, std::span<const double> numbers) {
      described[set] = describe(numbers);
    });
    return described;
  }

 private:
  std::size_t count() const;
  void in_parallel(const std::function<void(std::size_t, std::span<const double>)>& visit) const;

  const HostArray& x_;
  bool by_channel_;
  std::size_t numbers_ = 0;
};

/// Of the type that numbers stored as `type` are computed in.
double computing_roundoff(Scalar type);

/// The relative error of a sum of `count` such numbers. The kernels add in trees whose leaves are
/// short runs.
double sum_error(Scalar type, std::size_t count);

/// A result that was computed with `error`, and then rounded to its type.
Expected rounded(double value, double error, Scalar type);

struct Moments {
  double mean = 0;
  double variance = 0;
  double mean_residual = 0;  ///< What rounding took from `mean`. It can exceed the spread.
};

Moments moments_of(std::span<const double> numbers);

/// For y = (x - mean) / sqrt(variance + epsilon) * weight + bias, given the moments of each set.
Reference norm_reference(const Normalization& operation, const Case& test_case,
                         std::span<const HostArray> operands, std::vector<Moments> moments);

/// For an operation whose sets are rows.
template <const Normalization& rule>
constexpr Contract contract_of(const dispatch::Operation& operation,
                               decltype(Contract::reference) reference,
                               decltype(Contract::contract_cases) cases) {
  return {.operation = operation,
          .cost = cost_of<rule>,
          .reference = reference,
          .contract_cases = cases,
          .shape_form = "RxC",
          .default_shape = default_rows,
          .forms = row_forms,
          .bench_case = [](const Benchmark& asked) { return bench_rows(rule, asked); }};
}

}  // namespace weft::verify::rows
