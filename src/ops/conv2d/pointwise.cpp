// The variant `gemm`. In NCHW, a 1x1 convolution multiplies the weights by each image as it lies,
// where the implicit GEMMs would first transpose it.
#include "ops/common/operations.hpp"
#include "ops/conv2d/conv2d.hpp"

namespace weft::ops::conv2d {
namespace {

/// With fewer, an image would fill only a part of its last tile.
constexpr std::size_t least_image_pixels = 512;

/// As matrices of channels by pixels, if each channel's pixels are one run.
std::optional<dispatch::Operand> as_matrices(const images::Images& images) {
  const auto layout = images.layout().reshaped(
      {images.count(), images.channels(), images.height() * images.width()});
  if (!layout || layout->strides[2] != 1) return std::nullopt;
  return dispatch::Operand{images.operand.type, *layout};
}

/// The first dimension by the others, of which at most one is longer than 1.
dispatch::Operand as_matrix(dispatch::Operand operand, std::size_t columns) {
  if (operand.is_given())
    operand.layout = operand.layout.reshaped({operand.layout.shape[0], columns}).value();
  return operand;
}

std::string why_not_gemm(const dispatch::Problem& problem, const DeviceInfo&) {
  const Convolution conv{problem};
  const images::Window& window = conv.window;
  if (conv.taps() > 1 || window.stride != Size2d{1} || window.padding != Size2d{0} ||
      conv.groups > 1 || conv.channels() == 0)
    return "it takes 1x1 filters in one group, without a stride or padding";
  if (conv.has_residual() || conv.activation != Activation::none || conv.epilogue)
    return "its epilogue has only the bias";
  if (conv.input.height() * conv.input.width() < least_image_pixels || !as_matrices(conv.input) ||
      !as_matrices(conv.output))
    return "it takes NCHW images of at least 512 pixels";
  return {};
}

dispatch::Plan plan_gemm(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Convolution conv{problem};
  dispatch::Plan plan;
  dispatch::add_part(plan, planner,
                     {.operation = gemm_operation,
                      .problem = {{as_matrix(conv.weights.operand, conv.channels()),
                                   as_matrices(conv.input).value(), as_matrix(conv.bias, 1),
                                   as_matrices(conv.output).value()}},
                      .operands = {conv.weights.memory, conv.input.memory,
                                   dispatch::OperandAt{bias_operand}, conv.output.memory},
                      .scalars = {1.0, 0.0}});
  return plan;
}

}  // namespace

constinit const dispatch::Variant gemm_variant{"gemm", why_not_gemm, plan_gemm};

}  // namespace weft::ops::conv2d
