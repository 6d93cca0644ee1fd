#include "ops/rms_norm/rms_norm.hpp"

#include <weft/ops/norm.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {

extern constinit const dispatch::Operation rms_norm_operation =
    rows::operation_of<rms_norm::rule>();

}  // namespace ops

Event rms_norm(Queue& queue, const View& x, const View& y, const NormOptions& options) {
  namespace rows = ops::rows;
  const std::array views{&x, rows::view_or_null(options.weight), rows::view_or_null(options.bias),
                         &y};
  return dispatch::execute(
      queue, {.operation = ops::rms_norm_operation,
              .views = views,
              .scalars = {rows::checked_epsilon(ops::rms_norm::rule, options.epsilon)},
              .variant = options.variant});
}

}  // namespace weft
