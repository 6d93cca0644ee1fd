// A product of few rows normalises them itself, as it reads them.
#include "graph/passes/pass.hpp"
#include "ops/common/fused/fused.hpp"
#include "ops/common/rows/normalization.hpp"
#include "ops/gemm/gemm.hpp"

namespace weft::graph {
namespace {

/// A layout whose element at each index is that index's column.
Layout columns_of(const Shape& shape) {
  return broadcast({Shape{shape[shape.rank() - 1]}, Shape{1}}, shape);
}

SuiteCall merge_norm(const Link& link) {
  namespace fused = ops::fused;
  namespace rows = ops::rows;
  link.require_spent();
  const SuiteCall& norm = *link.producer.call();
  SuiteCall call = *link.consumer.call();
  for (std::size_t place = 0; place < dispatch::max_operands; ++place) {
    const Effect effect = call.effect(place);
    require(
        place == ops::gemm::a_place || !effect.reads() || !may_overlap(effect.region, link.result),
        "the norm is not the product's first operand alone");
  }
  require(!call.region(fused::source_place).operand.is_given(),
          "together they are too much for one kernel");

  const Region a = call.region(ops::gemm::a_place), x = norm.region(rows::x_operand);
  const auto followed =
      reindex(link.result.layout(), a.layout(), {x.layout(), columns_of(x.shape())});
  const auto length = [](const Shape& shape) { return shape[shape.rank() - 1]; };
  if (!followed || a.type() != link.result.type() || length(a.shape()) != length(x.shape()) ||
      followed->back() != columns_of(a.shape()))
    throw InvalidArgument{"the product's rows are not the norm's"};

  call.drop(ops::gemm::a_place);
  call.set(fused::source_place, {x.with(followed->front())});
  call.set(fused::gain_place, {norm.region(rows::weight_operand)});
  call.set(fused::shift_place, {norm.region(rows::bias_operand)});
  call.scalars[fused::epsilon_place] = norm.scalars[rows::epsilon_scalar.index];
  fused::Parts parts = fused::parts_of(call.key.problem);
  parts.norm = {.subtracts_mean = norm.is("layer_norm")};
  fused::set_parts(call.key.problem, std::move(parts));
  return call;
}

}  // namespace

constinit const Fusion norm_prologues{
    .may_produce =
        [](const Command& command) { return command.is("rms_norm") || command.is("layer_norm"); },
    .may_consume = [](const Command& command) { return command.is("gemm"); },
    .merge = merge_norm,
    .may_repeat = true};

}  // namespace weft::graph
