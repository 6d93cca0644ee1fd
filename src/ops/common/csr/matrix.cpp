// A CsrMatrix is checked by a kernel, which only says where the first fault is. The host reads the
// few numbers that explain it.
#include <algorithm>
#include <limits>

#include <fmt/core.h>
#include <weft/csr.hpp>

#include "base/checked.hpp"
#include "dispatch/executor.hpp"
#include "ops/common/csr/csr.hpp"
#include "runtime/queue.hpp"

namespace weft {
namespace ops::csr {
namespace {

constexpr std::size_t faults_operand = 2;
constexpr std::size_t no_fault = std::numeric_limits<std::size_t>::max();

/// The largest number of an integer type: what lies above it in a kernel's eyes is negative.
std::size_t largest_of(Scalar type) {
  const bool is_signed = type == Scalar::i32 || type == Scalar::i64;
  return no_fault >> (64 - 8 * size_of(type) + (is_signed ? 1 : 0));
}

dispatch::Plan plan_check(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Layout& faults = problem.operands[faults_operand].layout;
  const std::size_t columns = problem.options.as<Options>().columns;
  const std::size_t last_index = largest_of(problem.operands[indices_operand].type);
  const std::size_t group =
      planner.limits.is_cpu ? 1 : std::min<std::size_t>(256, planner.limits.max_group_items);
  dispatch::Step check = step(problem, "ops/common/csr_check.cl");
  check.geometry = GridBlock{Grid{faults.count()}, Block{group}};
  check.kernel = kernels::check_csr{
      .csr = parameters(problem),
      .last_offset =
          std::min(Sizes{problem}.entries, largest_of(problem.operands[offsets_operand].type)),
      .columns = columns > last_index ? last_index + 1 : columns,
      .faults = dispatch::OperandAt{faults_operand},
      .faults_start = offset_of(problem, faults_operand),
      .room = Local<std::uint64_t>{group}};
  return {{std::move(check)}};
}

constexpr std::array<std::string_view, 3> check_operands{"offsets", "indices", "faults"};
constexpr dispatch::Variant check_variant{"portable", dispatch::runs_anywhere, plan_check};
constexpr std::array check_variants{&check_variant};

/// It runs through the executor, but is no operation of the suite.
constexpr dispatch::Operation check_operation{.name = "CsrMatrix",
                                              .operands = check_operands,
                                              .inputs = 2,
                                              .variants = check_variants,
                                              .validate = validate};

std::size_t find_fault(Queue& queue, const CsrMatrix& matrix) {
  constexpr std::size_t groups_a_unit = 8;
  // llvmpipe breaks off a kernel's loops after 65535 rounds.
  constexpr std::size_t most_places_on_cpu = 1 << 15;
  const geometry::DeviceLimits& limits = queue.device().limits();
  const std::size_t least_groups =
      limits.is_cpu ? base::ceil_div(matrix.rows() + matrix.entries(), most_places_on_cpu) : 1;
  const auto faults =
      queue.allocate<std::uint64_t>(std::max(groups_a_unit * limits.compute_units, least_groups));
  const View faults_view{faults};
  const std::array views{&matrix.offsets(), &matrix.indices(), &faults_view};
  dispatch::execute(queue, {.operation = check_operation,
                            .views = views,
                            .options = Options{.columns = matrix.columns()}})
      .wait();
  return std::ranges::min(queue.download(faults));
}

/// One element of an array of integers. A u64 beyond 2^63 shows as negative.
std::int64_t read_integer(Queue& queue, const View& array, std::size_t index) {
  const auto read_as = [&]<class T>(T) -> std::int64_t {
    // By way of a copy, since an application's buffer may be closed to the host.
    const auto copy = queue.allocate<T>(1);
    queue.copy(Buffer<T>{array.buffer().slice(array.layout().offset + index, 1)}, copy).wait();
    return queue.download(copy).front();
  };
  switch (array.type()) {
    case Scalar::i32: return read_as(std::int32_t{});
    case Scalar::u32: return read_as(std::uint32_t{});
    default: return read_as(std::int64_t{});
  }
}

[[noreturn]] void refuse_offset(Queue& queue, const CsrMatrix& matrix, std::size_t index) {
  const std::int64_t end = read_integer(queue, matrix.offsets(), index);
  if (index == 0) {
    throw InvalidArgument{fmt::format("a CSR matrix's row 0 starts at entry {}, not at 0", end),
                          "count offsets and indices from 0"};
  }
  const std::int64_t start = read_integer(queue, matrix.offsets(), index - 1);
  if (end < start) {
    throw InvalidArgument{fmt::format("a CSR matrix's offsets decrease at row {}, from {} to {}",
                                      index - 1, start, end),
                          "they are the running sum of the rows' lengths"};
  }
  throw InvalidArgument{fmt::format("a CSR matrix's row {} ends at entry {}, but there are only {}",
                                    index - 1, end, matrix.entries())};
}

[[noreturn]] void refuse_index(Queue& queue, const CsrMatrix& matrix, std::size_t entry) {
  std::size_t row = 0;
  for (std::size_t end = matrix.rows(); end - row > 1;) {
    const std::size_t middle = row + (end - row) / 2;
    (std::cmp_greater(read_integer(queue, matrix.offsets(), middle), entry) ? end : row) = middle;
  }
  throw InvalidArgument{
      fmt::format("a CSR matrix's entry {}, in row {}, has the column {}, but there are {} columns",
                  entry, row, read_integer(queue, matrix.indices(), entry), matrix.columns()),
      "columns count from 0"};
}

dispatch::Operand operand_like(const View& view) {
  return {view.type(), view.layout()};
}

}  // namespace
}  // namespace ops::csr

CsrMatrix::CsrMatrix(Queue& queue, std::size_t columns, View offsets, View indices,
                     std::optional<View> values)
    : columns_{columns},
      offsets_{std::move(offsets)},
      indices_{std::move(indices)},
      values_{std::move(values)} {
  namespace csr = ops::csr;
  queue.state()->captures.refuse("the check of a new CsrMatrix");
  const dispatch::Problem problem{{csr::operand_like(offsets_), csr::operand_like(indices_)}};
  csr::validate(problem);
  if (values_) csr::validate_values(problem, csr::operand_like(*values_));

  const std::size_t fault = csr::find_fault(queue, *this);
  if (fault <= rows()) csr::refuse_offset(queue, *this, fault);
  if (fault != csr::no_fault) csr::refuse_index(queue, *this, fault - rows() - 1);

  const auto used = static_cast<std::size_t>(csr::read_integer(queue, offsets_, rows()));
  indices_ = indices_.slice(0, 0, used);
  if (values_) values_ = values_->slice(0, 0, used);
}

}  // namespace weft
