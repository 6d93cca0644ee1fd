// SpMV's cases, and the plain loop that verifies every row of them.
#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "ops/spmv/spmv.hpp"
#include "verify/common/csr.hpp"

namespace weft::verify::spmv {
namespace {

using namespace ops::spmv;

/// Each addition rounds a partial sum, and the errors of random data grow as the root of their
/// number. So do the partial sums, which the products' norm therefore bounds within a few times.
template <class T>
Expected expected_row(const Case& test_case, std::span<const HostArray> operands, std::size_t row) {
  const T* values = operands[values_operand].data<T>();
  const T* x = operands[x_operand].data<T>();
  const std::size_t x_stride = operands[x_operand].operand().layout.strides[0];
  const std::size_t first = csr::integer_at(operands[csr::offsets_operand], row);
  const std::size_t end = csr::integer_at(operands[csr::offsets_operand], row + 1);
  double sum = 0;
  double squares = 0;
  for (std::size_t entry = first; entry < end; ++entry) {
    const std::size_t column = csr::integer_at(operands[csr::indices_operand], entry);
    const double product = static_cast<double>(values[entry]) * x[column * x_stride];
    sum += product;
    squares += product * product;
  }
  const double alpha = test_case.scalars[alpha_scalar].real();
  const double beta = test_case.scalars[beta_scalar].real();
  const double old = beta == 0 ? 0 : beta * operands[y_operand][{row}];
  const double size = std::abs(alpha) * (std::sqrt(squares) + std::abs(sum)) + std::abs(old);
  const double roundoff = unit_roundoff(type_of<T>().scalar);
  return {alpha * sum + old, 4 * roundoff * size * std::sqrt(static_cast<double>(end - first + 1))};
}

struct Form {
  Scalar type;
  Scalar offset_type;
  /// With alpha, beta, offsets and strides, or with none of them.
  bool is_general = false;
};

Case product_case(const csr::Pattern& pattern, const Form& form) {
  Case made = csr::case_of(pattern, form.offset_type, Scalar::i32, form.is_general);
  const auto vector = [&](std::size_t length, std::size_t stride) {
    return dispatch::Operand{
        form.type, form.is_general ? Layout{{length}, {stride}, 5} : Layout::packed({length})};
  };
  made.problem.operands[values_operand] = vector(pattern.entries(), 1);
  made.problem.operands[x_operand] = vector(pattern.columns, 3);
  made.problem.operands[y_operand] = vector(pattern.rows, 2);
  made.problem.options = csr::Options{.columns = pattern.columns};
  made.scalars = {form.is_general ? -1.5 : 1.0, form.is_general ? 0.25 : 0.0};
  made.reads_outputs = form.is_general;
  made.description +=
      fmt::format(", {}{}", to_string(form.type), form.is_general ? ", general" : "");
  return made;
}

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  constexpr std::size_t rows_a_thread = 1 << 12;
  const HostArray& y = after[y_operand];
  const auto expect = y.operand().type == Scalar::f32 ? expected_row<float> : expected_row<double>;
  std::mutex mutex;
  std::string wrong;
  base::in_parallel(y.operand().layout.count(), rows_a_thread,
                    [&](std::size_t row, std::size_t end) {
                      for (; row < end; ++row) {
                        const Expected expected = expect(test_case, before, row);
                        if (std::abs(y[{row}] - expected.value) <= expected.tolerance) continue;
                        const std::scoped_lock lock{mutex};
                        wrong = fmt::format("y[{}] is {}, but should be {} within {:.2g}", row,
                                            y[{row}], expected.value, expected.tolerance);
                        return;
                      }
                    });
  return wrong;
}

std::vector<Case> contract_cases() {
  std::vector<Case> cases;
  for (const csr::Pattern& pattern : {
           csr::listed({}, 4),
           csr::listed({{5, 0}}, 0),
           csr::listed({{1, 1}}, 1),
           csr::regular(701, 7),
           csr::power_law(900, 9),
           // Ends of rows on the edges of tiles, tiles of empty rows, and a row that fills several.
           csr::listed({{4, 287}, {4, 575}, {2000, 0}, {1, 6000}, {300, 1}, {3, 0}}, 333),
           // Rows whose carries span several groups.
           csr::listed({{3, 5}, {2, 1'100'000}, {70'000, 0}, {1, 500'000}}, 1000),
           csr::power_law(100'003, 12),
       }) {
    cases.push_back(product_case(pattern, {Scalar::f32, Scalar::i32}));
    cases.push_back(product_case(pattern, {Scalar::f32, Scalar::u32, true}));
    cases.push_back(product_case(pattern, {Scalar::f64, Scalar::i64, true}));
  }
  return cases;
}

Case bench_case(const Benchmark& asked) {
  const auto make = asked.form.empty() ? csr::regular : csr::power_law;
  const csr::Pattern pattern = make(asked.shape[0], asked.shape[1]);
  const bool is_small = std::in_range<std::int32_t>(pattern.entries());
  return product_case(pattern, {asked.type, is_small ? Scalar::i32 : Scalar::i64});
}

Cost cost(const dispatch::Problem& problem) {
  double numbers = 0;
  for (const std::size_t i : {values_operand, x_operand, y_operand})
    numbers += static_cast<double>(problem.operands[i].layout.count());
  return {2 * static_cast<double>(csr::Sizes{problem}.entries),
          csr::structure_bytes(problem) +
              numbers * static_cast<double>(size_of(problem.operands[y_operand].type))};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const std::size_t wanted = std::size_t{1} << (device.type == DeviceType::cpu ? 20 : 22);
  return {std::min(wanted, std::bit_floor(device.global_memory_bytes / 2048)), 27};
}

constexpr std::array<std::string_view, 1> forms{"power_law"};

}  // namespace

extern constinit const Contract contract{.operation = ops::spmv_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "ROWSxLENGTH",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::spmv
