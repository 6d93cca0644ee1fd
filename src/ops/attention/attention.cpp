#include "ops/attention/attention.hpp"

#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>
#include <weft/ops/attention.hpp>

#include "dispatch/executor.hpp"
#include "tuning/record.hpp"

namespace weft {
namespace ops {
namespace attention {
namespace {

constexpr std::array variants{
    &hopper_variant, &cpu_variant, &decode_variant, &mma_variant, &portable_variant, &naive_variant,
};

double scale_of(const View& q, const AttentionOptions& options) {
  if (!options.scale) {
    // Any other rank is refused with the operands.
    return q.shape().rank() == 4 ? 1 / std::sqrt(static_cast<double>(q.shape()[head_dim_axis])) : 1;
  }
  const double scale = *options.scale;
  // The kernels take it as an f32, after a multiplication by log2(e).
  constexpr double least = std::numeric_limits<float>::min();
  constexpr double most = std::numeric_limits<float>::max() / 2;
  if (scale >= least && scale <= most) return scale;
  throw InvalidArgument{
      fmt::format("attention: the scale is {}, and must be positive, from {:.3g} to {:.3g}", scale,
                  least, most),
      "leave it out for 1 / sqrt(head size)"};
}

dispatch::PackedOptions option_classes(const dispatch::PackedOptions& packed) {
  auto options = packed.as<Options>();
  if (options.window) options.window = tuning::size_class(*options.window);
  return options;
}

}  // namespace

Sizes::Sizes(const dispatch::Problem& problem)
    : type{problem.operands[query].type},
      key_type{problem.operands[key].type},
      batches{problem.operands[query].layout.shape[batch_axis]},
      heads{problem.operands[query].layout.shape[head_axis]},
      key_heads{problem.operands[key].layout.shape[head_axis]},
      queries{problem.operands[query].layout.shape[row_axis]},
      keys{problem.operands[key].layout.shape[row_axis]},
      head_dim{problem.operands[query].layout.shape[head_dim_axis]},
      causal{problem.options.as<Options>().causal},
      window{problem.options.as<Options>().window},
      has_lengths{problem.operands[key_lengths].is_given() ||
                  problem.operands[query_lengths].is_given()},
      has_addends{problem.operands[mask].is_given() || problem.operands[bias].is_given()} {}

}  // namespace attention

extern constinit const dispatch::Operation attention_operation{
    .name = "attention",
    .operands = attention::operand_names,
    .inputs = attention::output,
    .variants = attention::variants,
    .validate = attention::validate,
    .option_classes = attention::option_classes};

}  // namespace ops

Event attention(Queue& queue, const View& q, const View& k, const View& v, const View& out,
                const AttentionOptions& options) {
  const auto given = [](const std::optional<View>& view) { return view ? &*view : nullptr; };
  const std::array views{&q,
                         &k,
                         &v,
                         given(options.mask),
                         given(options.bias),
                         given(options.key_lengths),
                         given(options.query_lengths),
                         &out};
  const double scale = ops::attention::scale_of(q, options);
  return dispatch::execute(queue,
                           {.operation = ops::attention_operation,
                            .views = views,
                            .scalars = ops::attention::scalars_for(scale),
                            .options = ops::attention::Options{options.causal, options.window},
                            .variant = options.variant});
}

}  // namespace weft
