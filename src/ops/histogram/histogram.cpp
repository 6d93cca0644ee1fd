#include "ops/histogram/histogram.hpp"

#include <limits>

#include <fmt/core.h>
#include <weft/ops/histogram.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace histogram {
namespace {

constexpr std::array<std::string_view, 2> operand_names{"values", "counts"};

constexpr std::array variants{&cpu_variant, &portable_variant};

constexpr std::size_t max_bins = std::size_t{1} << 31;

void validate(const dispatch::Problem& problem) {
  const auto& [type, layout] = problem.operands[counts_operand];
  if (type != Scalar::u32 && type != Scalar::u64) {
    throw InvalidArgument{
        fmt::format("histogram: 'counts' is {}, and must be u32 or u64", to_string(type))};
  }
  if (layout.shape.rank() != 1 || layout.count() > max_bins) {
    throw InvalidArgument{
        fmt::format("histogram: 'counts' has the shape {}, and must have one dimension of at most "
                    "2^31 bins",
                    to_string(layout.shape))};
  }
  const std::size_t count = problem.operands[values_operand].layout.count();
  if (type == Scalar::u32 && count > std::numeric_limits<std::uint32_t>::max()) {
    throw InvalidArgument{
        fmt::format("histogram: 'counts' is u32, which {} values could overflow", count),
        "make it u64"};
  }
}

}  // namespace
}  // namespace histogram

extern constinit const dispatch::Operation histogram_operation{.name = "histogram",
                                                               .operands = histogram::operand_names,
                                                               .inputs = 1,
                                                               .variants = histogram::variants,
                                                               .validate = histogram::validate};

}  // namespace ops

Event histogram(Queue& queue, const View& values, const View& counts,
                const HistogramOptions& options) {
  const std::size_t bins = counts.layout().count();
  const std::array views{&values, &counts};
  return dispatch::execute(queue, {.operation = ops::histogram_operation,
                                   .views = views,
                                   .scalars = ops::histogram::range_scalars(
                                       values.type(), bins, options.lower, options.upper),
                                   .variant = options.variant});
}

}  // namespace weft
