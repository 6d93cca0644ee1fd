#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "ops/scatter_add/scatter_add.hpp"
#include "verify/common/movement.hpp"

namespace weft::verify::scatter_add {
namespace {

using namespace ops::scatter_add;
using movement::packed_case;

/// Where each index of the dimensions from `first` up to `end` leads, in row-major order.
std::vector<std::size_t> places_along(const Layout& layout, std::size_t first, std::size_t end) {
  std::vector<std::size_t> places{0};
  for (std::size_t dimension = first; dimension < end; ++dimension) {
    std::vector<std::size_t> finer;
    for (const std::size_t place : places) {
      for (std::size_t i = 0; i < layout.shape[dimension]; ++i)
        finer.push_back(place + i * layout.strides[dimension]);
    }
    places = std::move(finer);
  }
  return places;
}

template <class T, class Sum>
std::string verify_as(std::span<const HostArray> before, const HostArray& result) {
  const Layout& updates = before[0].operand().layout;
  const Shape& picks = before[1].operand().layout.shape;
  const Layout& target = before[2].operand().layout;
  const auto update_rows = places_along(updates, 0, picks.rank());
  const auto in_update = places_along(updates, picks.rank(), updates.shape.rank());
  const auto in_target = places_along(target, 1, target.shape.rank());
  const std::size_t width = in_target.size();

  std::vector<Sum> sums(target.count());
  for (std::size_t i = 0; i < update_rows.size(); ++i) {
    const double row = before[1][dispatch::index_of(i, picks)];
    if (row < 0 || row >= static_cast<double>(target.shape[0])) continue;
    const T* terms = before[0].data<T>() + update_rows[i];
    for (std::size_t j = 0; j < width; ++j)
      sums[static_cast<std::size_t>(row) * width + j] += terms[in_update[j]];
  }
  for (std::size_t row = 0; row < target.shape[0]; ++row) {
    for (std::size_t j = 0; j < width; ++j) {
      const std::size_t place = row * target.strides[0] + in_target[j];
      const Sum expected = before[2].data<T>()[place] + sums[row * width + j];
      if (result.data<T>()[place] == expected) continue;
      return fmt::format("element {} of row {} of 'target' is {}, but should be {}", j, row,
                         result.data<T>()[place], expected);
    }
  }
  return {};
}

/// Makes floats whole numbers, small enough that their sums are exact in any order. A tolerance
/// that allowed for the rounding of thousands of terms would hide the loss of one.
Case made_exact(Case test_case) {
  test_case.reads_outputs = true;
  test_case.fill = [fill_indices = test_case.fill](std::span<HostArray> operands) {
    fill_indices(operands);
    const Scalar type = operands[0].operand().type;
    if (!is_floating(type)) return;
    const auto terms = static_cast<double>(operands[1].operand().layout.count() + 1);
    const double largest = std::max(std::floor(1 / unit_roundoff(type) / terms), 1.0);
    for (const std::size_t operand : {0U, 2U}) {
      operands[operand].generate([=](std::size_t number) {
        const auto bits = static_cast<std::int64_t>(scramble(3 * number + operand + 7));
        return std::round(static_cast<double>(bits) * 0x1p-63 * largest);
      });
    }
  };
  return test_case;
}

Case with_indices(Case test_case, std::string_view what, double (*index_at)(std::size_t)) {
  test_case.description += fmt::format(", {}", what);
  test_case.fill = [index_at](std::span<HostArray> operands) { operands[1].generate(index_at); };
  return test_case;
}

Case all_to_one_row(Case test_case) {
  return with_indices(std::move(test_case), "all the same", [](std::size_t) { return 0.0; });
}

std::string verify_outputs(const Case&, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  switch (before[0].operand().type) {
    case Scalar::f32: return verify_as<float, double>(before, after[2]);
    case Scalar::f64: return verify_as<double, double>(before, after[2]);
    case Scalar::i32:
    case Scalar::u32: return verify_as<std::uint32_t, std::uint32_t>(before, after[2]);
    default: return verify_as<std::uint64_t, std::uint64_t>(before, after[2]);
  }
}

std::vector<Case> contract_cases() {
  using enum Scalar;
  std::vector<Case> cases{packed_case(indexing, {5, 3}, f32, {0}, i32),
                          packed_case(indexing, {5, 0}, f32, {4}, i32),
                          packed_case(indexing, {1}, f32, {}, i32),
                          packed_case(indexing, {101}, f32, {5001}, i32),
                          packed_case(indexing, {50, 3}, f32, {7, 130}, i32),
                          packed_case(indexing, {9, 2, 259}, f32, {11}, i32),

                          packed_case(indexing, {20, 5}, i64, {900}, i64),
                          packed_case(indexing, {3000, 64}, f32, {5003}, i32),
                          all_to_one_row(packed_case(indexing, {4}, f32, {4999}, i32)),
                          all_to_one_row(packed_case(indexing, {4, 40}, f32, {3001}, i32))};

  Case& strided = cases.emplace_back(packed_case(indexing, {20, 9}, f32, {6, 50}, i32));
  strided.description += ", all strided";
  strided.problem.operands[0].layout = {{6, 50, 9}, {51, 1, 310}, 2};
  strided.problem.operands[1].layout = {{6, 50}, {2, 13}, 1};
  strided.problem.operands[2].layout = {{20, 9}, {1, 23}, 3};

  Case& bad = cases.emplace_back(with_indices(
      packed_case(indexing, {10, 12}, f32, {399}, i32), "unchecked and partly out of range",
      [](std::size_t number) { return static_cast<double>(number / 2 % 15) - 3; }));
  bad.problem.options = Indexing::Options{.skips_check = true};

  cases.push_back(packed_case(indexing, {20, 5}, f64, {900}, u32));
  std::ranges::transform(cases, cases.begin(), made_exact);
  return cases;
}

Case bench_case(const Benchmark& asked) {
  const Case random = movement::bench_case(indexing, asked);
  return made_exact(asked.form == "one_row" ? all_to_one_row(random) : random);
}

Cost cost(const dispatch::Problem& problem) {
  const auto& [type, updates] = problem.operands[indexing.list()];
  const auto& [index_type, indices] = problem.operands[Indexing::indices];
  const std::size_t sums =
      std::min(updates.count(), problem.operands[indexing.table].layout.count());
  return {static_cast<double>(updates.count()),
          static_cast<double>((updates.count() + 2 * sums) * size_of(type) +
                              indices.count() * size_of(index_type))};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const std::size_t wanted = std::size_t{1} << (device.type == DeviceType::cpu ? 16 : 18);
  const std::size_t rows = std::min(wanted, std::bit_floor(device.global_memory_bytes >> 14));
  return {rows, rows / 2, 256};
}

constexpr std::array<std::string_view, 1> forms{"one_row"};

}  // namespace

extern constinit const Contract contract{.operation = ops::scatter_add_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxKxW",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::scatter_add
