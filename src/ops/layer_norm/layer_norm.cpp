#include "ops/layer_norm/layer_norm.hpp"

#include <weft/ops/norm.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {

extern constinit const dispatch::Operation layer_norm_operation =
    rows::operation_of<layer_norm::rule>();

}  // namespace ops

Event layer_norm(Queue& queue, const View& x, const View& y, const NormOptions& options) {
  namespace rows = ops::rows;
  const std::array views{&x, rows::view_or_null(options.weight), rows::view_or_null(options.bias),
                         &y};
  return dispatch::execute(
      queue, {.operation = ops::layer_norm_operation,
              .views = views,
              .scalars = {rows::checked_epsilon(ops::layer_norm::rule, options.epsilon)},
              .variant = options.variant});
}

}  // namespace weft
