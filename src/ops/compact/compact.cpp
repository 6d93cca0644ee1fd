#include "ops/compact/compact.hpp"

#include <fmt/core.h>
#include <weft/ops/compact.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace compact {
namespace {

constexpr std::array<std::string_view, 4> operand_names{"values", "flags", "kept", "count"};
constexpr std::array variants{&cpu_variant, &portable_variant};

void validate_count(const dispatch::Operand& count, std::size_t length) {
  if (!is_integer(count.type) || size_of(count.type) < 4 || count.layout.count() != 1) {
    throw InvalidArgument{
        fmt::format("compact: 'count' is {} of {}, and must be one integer of 32 or 64 bits",
                    count.layout.count(), to_string(count.type))};
  }
  if ((count.type == Scalar::i32 && !std::in_range<std::int32_t>(length)) ||
      (count.type == Scalar::u32 && !std::in_range<std::uint32_t>(length))) {
    throw InvalidArgument{
        fmt::format("compact: a 'count' of {} cannot hold up to {}", to_string(count.type), length),
        "make it u64"};
  }
}

void validate(const dispatch::Problem& problem) {
  for (const std::size_t i : {values_operand, flags_operand, kept_operand}) {
    if (const Shape& shape = problem.operands[i].layout.shape; shape.rank() != 1) {
      throw InvalidArgument{
          fmt::format("compact: '{}' has the shape {}, and must have one dimension",
                      operand_names[i], to_string(shape)),
          "reshape it"};
    }
  }
  const dispatch::Operand& values = problem.operands[values_operand];
  const std::size_t length = values.layout.shape[0];
  if (const std::size_t flags = problem.operands[flags_operand].layout.shape[0]; flags != length) {
    throw InvalidArgument{fmt::format("compact: there are {} values, but {} flags", length, flags)};
  }
  if (const Scalar kept = problem.operands[kept_operand].type; kept != values.type) {
    throw InvalidArgument{fmt::format("compact: 'values' is {}, but 'kept' is {}",
                                      to_string(values.type), to_string(kept))};
  }
  validate_count(problem.operands[count_operand], length);
}

}  // namespace
}  // namespace compact

extern constinit const dispatch::Operation compact_operation{.name = "compact",
                                                             .operands = compact::operand_names,
                                                             .inputs = 2,
                                                             .variants = compact::variants,
                                                             .validate = compact::validate};

}  // namespace ops

Event compact(Queue& queue, const View& values, const View& flags, const View& kept,
              const View& count, const CompactOptions& options) {
  const std::array views{&values, &flags, &kept, &count};
  return dispatch::execute(
      queue, {.operation = ops::compact_operation, .views = views, .variant = options.variant});
}

}  // namespace weft
