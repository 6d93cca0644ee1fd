#include "verify/common/rows.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "verify/common/compensated_sum.hpp"

namespace weft::verify::rows {

Case packed_case(const Normalization& operation, const Shape& shape, Scalar type) {
  Case made{.description = fmt::format("{} of {}", to_string(shape), to_string(type)),
            .scalars = {1e-5},
            .is_large = Layout::packed(shape).count() > 20'000};
  auto& operands = made.problem.operands;
  operands[x_operand] = operands[operation.y_operand] = {type, Layout::packed(shape)};
  if (operation.y_operand > bias_operand) {
    operands[weight_operand] =
        operands[bias_operand] = {type, Layout::packed({operation.vector_length(shape)})};
  }
  return made;
}

Case mixed_case(const Normalization& operation, const Shape& shape, Scalar x, Scalar y,
                Scalar vectors) {
  Case made = packed_case(operation, shape, vectors);
  made.description = fmt::format("{} from {} to {}", to_string(shape), to_string(x), to_string(y));
  if (operation.y_operand > bias_operand)
    made.description += fmt::format(", with vectors of {}", to_string(vectors));
  made.problem.operands[x_operand].type = x;
  made.problem.operands[operation.y_operand].type = y;
  return made;
}

Case shifted_case(const Normalization& operation, const Shape& shape, double mean, double spread) {
  Case made = packed_case(operation, shape);
  made.description += fmt::format(", within {} of {}", spread, mean);
  made.fill = [mean, spread](std::span<HostArray> operands) {
    operands[x_operand].generate([=](std::size_t number) {
      return mean + spread * (static_cast<double>(scramble(number) >> 11) * 0x1p-52 - 1);
    });
  };
  return made;
}

Case level_case(const Normalization& operation, const Shape& shape, double level, double step,
                Scalar type) {
  Case made = packed_case(operation, shape, type);
  made.description += fmt::format(", all {} but a few that are {} higher", level, step);
  made.fill = [level, step](std::span<HostArray> operands) {
    operands[x_operand].generate(
        [=](std::size_t number) { return number % 997 == 500 ? level + step : level; });
  };
  return made;
}

std::vector<Case> row_cases(const Normalization& operation, Scalar other_type) {
  std::vector<Case> cases;
  for (const Shape& shape : std::initializer_list<Shape>{{0, 5},
                                                         {5, 0},
                                                         {1},
                                                         {70, 1},
                                                         {67, 7},
                                                         {3, 2, 132},
                                                         {2, 1031},
                                                         {40, 4096},
                                                         {1, 16'388},
                                                         {2, 1'000'003}}) {
    cases.push_back(packed_case(operation, shape));
  }
  cases.push_back(packed_case(operation, {5, 520}, other_type));
  cases.push_back(shifted_case(operation, {3, 1000}, 30'000, 0.05));
  cases.push_back(shifted_case(operation, {2, 70'000}, -1e6, 3));
  // Equal terms round the same way all along a sum.
  cases.push_back(level_case(operation, {2, 4000}, 0.3, 0.35));
  cases.push_back(level_case(operation, {2, 3000}, 7'654'321, 0.5));
  cases.push_back(level_case(operation, {2, 3000}, 7e12, 0.5, Scalar::f64));

  const auto add_layouts = [&](std::string_view what, const Layout& x, const Layout& y) {
    Case& added = cases.emplace_back(packed_case(operation, x.shape));
    added.description += fmt::format(", {}", what);
    added.problem.operands[x_operand].layout = x;
    added.problem.operands[operation.y_operand].layout = y;
  };
  add_layouts("down columns", {{37, 300}, {1, 37}}, {{37, 300}, {1, 40}, 3});
  add_layouts("down long columns", {{20, 1100}, {1, 20}}, {{20, 1100}, {1, 20}});
  add_layouts("with short, padded rows", {{53, 21}, {23, 1}}, {{53, 21}, {21, 1}, 3});
  add_layouts("with gaps", {{2, 3, 4, 12}, {7, 500, 100, 2}, 5},
              {{2, 3, 4, 12}, {300, 16, 64, 1}, 4});
  add_layouts("with padded rows", {{2, 3, 20}, {24, 48, 1}, 8}, {{2, 3, 20}, {96, 32, 1}, 4});
  return cases;
}

Case bench_rows(const Normalization& operation, const Benchmark& asked) {
  const Shape shape{asked.shape};
  if (asked.form.empty()) return packed_case(operation, shape, asked.type);
  return mixed_case(operation, shape, asked.form == "from_f16" ? Scalar::f16 : asked.type,
                    asked.form == "to_f16" ? Scalar::f16 : asked.type, asked.type);
}

std::vector<std::size_t> default_rows(const DeviceInfo& device) {
  const bool is_large = device.type != DeviceType::cpu && device.global_memory_bytes >> 32 > 1;
  return {is_large ? 65'536U : 4096U, 4096};
}

Cost cost(const Normalization& operation, const dispatch::Problem& problem) {
  const dispatch::Operand& x = problem.operands[x_operand];
  const auto count = static_cast<double>(x.layout.count());
  const Scalar y = problem.operands[operation.y_operand].type;
  return {5 * count, count * static_cast<double>(size_of(x.type) + size_of(y))};
}

Sets::Sets(const Normalization& operation, const HostArray& x)
    : x_{x}, by_channel_{operation.by_channel} {
  const Layout& layout = x.operand().layout;
  if (layout.count() == 0) return;
  const std::size_t length = operation.vector_length(layout.shape);
  numbers_ = by_channel_ ? layout.count() / length : length;
}

std::size_t Sets::set_of(const Shape& index) const {
  if (by_channel_) return index[1];
  std::size_t row = 0;
  for (std::size_t i = 0; i + 1 < index.rank(); ++i)
    row = row * x_.operand().layout.shape[i] + index[i];
  return row;
}

std::size_t Sets::count() const {
  return numbers_ == 0 ? 0 : x_.operand().layout.count() / numbers_;
}

void Sets::in_parallel(
    const std::function<void(std::size_t, std::span<const double>)>& visit) const {
  if (numbers_ == 0) return;
  // With the channels first, each set's numbers follow each other in row-major order.
  Shape shape = x_.operand().layout.shape;
  if (by_channel_) std::swap(shape[0], shape[1]);
  base::in_parallel(count(), 100'000 / numbers_ + 1, [&](std::size_t first, std::size_t end) {
    std::vector<double> numbers(numbers_);
    Shape index = dispatch::index_of(first * numbers_, shape);
    for (std::size_t set = first; set < end; ++set) {
      for (double& number : numbers) {
        Shape in_x = index;
        if (by_channel_) std::swap(in_x[0], in_x[1]);
        number = x_[in_x];
        for (std::size_t i = index.rank(); i-- > 0 && ++index[i] == shape[i];) index[i] = 0;
      }
      visit(set, numbers);
    }
  });
}

double computing_roundoff(Scalar type) {
  return unit_roundoff(type == Scalar::f64 ? Scalar::f64 : Scalar::f32);
}

double sum_error(Scalar type, std::size_t count) {
  return computing_roundoff(type) * (12 + std::log2(static_cast<double>(count + 1)));
}

Expected rounded(double value, double error, Scalar type) {
  // Half the step between f16's smallest numbers. Devices may flush those of f32 to zero.
  const double least = type == Scalar::f16 ? 0x1p-25 : type == Scalar::f64 ? 0x1p-1022 : 0x1p-126;
  return {value, error + (std::abs(value) + error) * unit_roundoff(type) + least};
}

Moments moments_of(std::span<const double> numbers) {
  const auto average = [&](auto term) {
    CompensatedSum sum;
    for (const double number : numbers) sum += term(number);
    return sum.value() / static_cast<double>(numbers.size());
  };
  const double mean = average([](double number) { return number; });
  const double residual = average([&](double number) { return number - mean; });
  const double variance = average([&](double number) {
    const double deviation = number - mean - residual;
    return deviation * deviation;
  });
  return {mean, variance, residual};
}

// The error is a few roundings of the normalised number and of 1, which is its spread. It does not
// grow with the mean.
Reference norm_reference(const Normalization& operation, const Case& test_case,
                         std::span<const HostArray> operands, std::vector<Moments> moments) {
  return [&operation, operands, sets = Sets{operation, operands[x_operand]},
          moments = std::move(moments), epsilon = test_case.scalars[epsilon_scalar.index].real()](
             std::size_t, const Shape& index) {
    const auto parameter = [&](std::size_t operand, double default_value) {
      return operands[operand].operand().is_given()
                 ? operands[operand][{operation.vector_length(index)}]
                 : default_value;
    };
    const auto [mean, variance, mean_residual] = moments[sets.set_of(index)];
    const double normal =
        (operands[x_operand][index] - mean - mean_residual) / std::sqrt(variance + epsilon);
    const double weight = parameter(weight_operand, 1);
    const double bias = parameter(bias_operand, 0);
    const Scalar type = operands[operation.y_operand].operand().type;
    const double size = (std::abs(normal) + 1) * std::abs(weight) + std::abs(bias);
    return rounded(normal * weight + bias, size * sum_error(type, sets.numbers_in_each()), type);
  };
}

}  // namespace weft::verify::rows
