#include "fusion/kernel.hpp"

#include <algorithm>

#include "fusion/source.hpp"

namespace weft::fusion {
namespace {

/// Along dimension `from_last` of a shape that the layout is broadcast to, counting from its last.
std::size_t broadcast_stride(const Layout& layout, std::size_t from_last) {
  if (from_last >= layout.shape.rank()) return 0;
  const std::size_t dimension = layout.shape.rank() - 1 - from_last;
  return layout.shape[dimension] == 1 ? 0 : layout.strides[dimension];
}

bool continues(const Dimension& inner, const Dimension& outer) {
  return std::ranges::equal(inner.strides, outer.strides, {},
                            [&](std::size_t stride) { return stride * inner.size; });
}

}  // namespace

std::size_t inputs_of_a_kernel(const DeviceInfo& device) {
  // The shape, the output's strides, the numbers, and a kernel's own parameters.
  constexpr std::size_t fixed_bytes =
      2 * sizeof(dispatch::PerDimension) + 8 * dispatch::max_scalars + 128;
  constexpr std::size_t input_bytes = sizeof(dispatch::PerDimension) + 16;
  const std::size_t room = std::max(device.max_parameter_bytes, fixed_bytes) - fixed_bytes;
  // With fewer than three, `select` could not be split.
  return std::clamp<std::size_t>(room / input_bytes, 3, max_inputs);
}

Walk merged(const Walk& walk) {
  Walk fewer;
  for (const Dimension& dimension : walk) {
    if (dimension.size == 1) continue;
    if (!fewer.empty() && continues(fewer.back(), dimension))
      fewer.back().size *= dimension.size;
    else
      fewer.push_back(dimension);
  }
  if (fewer.empty()) fewer.emplace_back();
  return fewer;
}

std::size_t Fused::widest(std::span<const dispatch::Operand> inputs) {
  std::size_t bytes = 1;
  for (const dispatch::Operand& input : inputs) bytes = std::max(bytes, size_of(input.type));
  return bytes;
}

Walk Fused::walk_through(const Shape& shape, const Layout& output) const {
  Walk walk(shape.rank());
  for (std::size_t i = 0; i < walk.size(); ++i) {
    const std::size_t axis = shape.rank() - 1 - i;
    walk[i].size = shape[axis];
    for (std::size_t input = 0; input < inputs.size(); ++input)
      walk[i].strides[input] = broadcast_stride(inputs[input].layout, i);
    for (std::size_t iota = 0; iota < formula.iota_axes.size(); ++iota)
      walk[i].strides[inputs.size() + iota] = formula.iota_axes[iota] == axis ? 1 : 0;
    walk[i].strides[max_inputs] = broadcast_stride(output, i);
  }
  return walk;
}

bool Fused::is_packed(const Walk& walk, std::size_t operand, std::size_t offset) const {
  const auto is_aligned = [&](const Dimension& outer) {
    return outer.strides[operand] % vector_width == 0;
  };
  return walk[0].strides[operand] == 1 &&
         (target == Target::cpu ||
          (offset % vector_width == 0 && std::all_of(walk.begin() + 1, walk.end(), is_aligned)));
}

bool Fused::are_inputs_packed(const Walk& walk) const {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!is_packed(walk, i, inputs[i].layout.offset)) return false;
  }
  return true;
}

dispatch::Step Fused::step(std::string file) const {
  return {.file = std::move(file),
          .defines = {{"FUSION_FOR_CPU", target == Target::cpu ? 1 : 0}},
          .headers = headers_of(formula, type, vector_width)};
}

kernels::FusionParameters Fused::parameters(const Walk& walk,
                                            const std::optional<Dimension>& depth) const {
  const auto per_dimension = [&](const auto& number_of) {
    dispatch::PerDimension numbers{};
    std::ranges::transform(walk, numbers.begin(), number_of);
    if (depth) numbers.back() = number_of(*depth);
    return numbers;
  };
  const auto strides_of = [&](std::size_t operand) {
    return per_dimension([&](const Dimension& dimension) { return dimension.strides[operand]; });
  };

  std::vector<dispatch::Vararg> varargs;
  const std::size_t strided = inputs.size() + formula.iota_axes.size();
  varargs.reserve(strided + 2 * inputs.size() + dispatch::max_scalars);
  for (std::size_t i = 0; i < strided; ++i) varargs.emplace_back(strides_of(i));
  for (std::size_t i = 0; i < inputs.size(); ++i)
    varargs.insert(varargs.end(),
                   {dispatch::OperandAt{i}, dispatch::OffsetAt{i, inputs[i].layout.offset}});
  for (std::size_t i = 0; i < formula.count(Instruction::Kind::number); ++i)
    varargs.emplace_back(dispatch::ScalarAt{i});
  return {.shape = per_dimension([](const Dimension& dimension) { return dimension.size; }),
          .output_strides = strides_of(max_inputs),
          .formula = std::move(varargs),
          .rank = walk.size()};
}

std::size_t plan_vector_width(Target target, std::size_t element_bytes,
                              dispatch::Planner& planner) {
  if (target == Target::cpu)
    return planner.tunable("vector_width", planner.device.float_vector_width > 4 ? 16 : 8,
                           {4, 8, 16});
  return std::min<std::size_t>(planner.tunable("vector_bytes", 16, {16, 32}) / element_bytes, 16);
}

}  // namespace weft::fusion
