#include "ops/softmax/softmax.hpp"

#include <weft/ops/softmax.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {

extern constinit const dispatch::Operation softmax_operation = rows::operation_of<softmax::rule>();

}  // namespace ops

Event softmax(Queue& queue, const View& x, const View& y, const SoftmaxOptions& options) {
  const std::array views{&x, &y};
  return dispatch::execute(
      queue, {.operation = ops::softmax_operation, .views = views, .variant = options.variant});
}

}  // namespace weft
