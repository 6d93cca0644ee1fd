#include "ops/scan/scan.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/ops/scan.hpp>

#include "dispatch/executor.hpp"
#include "ops/common/operator.hpp"

namespace weft {
namespace ops {
namespace scan {
namespace {

constexpr std::array<std::string_view, 2> operand_names{"in", "out"};

constexpr std::array variants{
    &nvidia_variant, &cpu_variant, &portable_variant, &kogge_stone_variant, &brent_kung_variant,
};

void validate(const dispatch::Problem& problem) {
  const dispatch::Operand& in = problem.operands[0];
  const dispatch::Operand& out = problem.operands[1];
  const Shape& shape = in.layout.shape;
  if (shape != out.layout.shape) {
    throw InvalidArgument{fmt::format("scan: 'in' has the shape {}, but 'out' has {}",
                                      to_string(shape), to_string(out.layout.shape))};
  }
  if (in.type != out.type) {
    throw InvalidArgument{
        fmt::format("scan: 'in' is {}, but 'out' is {}", to_string(in.type), to_string(out.type)),
        "convert the input into the output with evaluate, and scan that in place"};
  }
  if (shape.rank() == 0) {
    throw InvalidArgument{"scan: 'in' has no dimension to scan along", "reshape it to {1}"};
  }
  if (const std::size_t axis = problem.options.as<Options>().axis; axis >= shape.rank()) {
    throw InvalidArgument{fmt::format("scan: the shape {} has no axis {}", to_string(shape), axis),
                          fmt::format("its axes are 0 to {}", shape.rank() - 1)};
  }
}

}  // namespace

Rows::Rows(const dispatch::Problem& problem)
    : problem{problem},
      type{problem.operands[0].type},
      value_type{is_floating(type) && size_of(type) < 4 ? Scalar::f32 : type},
      axis{problem.options.as<Options>().axis},
      length{problem.operands[0].layout.shape[axis]},
      count{Layout::packed(problem.operands[0].layout.shape.without(axis)).count()} {
  const Layout& out = problem.operands[1].layout;
  for (std::size_t dimension = 0; dimension < out.shape.rank(); ++dimension) {
    if (dimension != axis && out.shape[dimension] != 1) across.push_back(dimension);
  }
  std::ranges::sort(across, {}, [&](std::size_t dimension) { return out.strides[dimension]; });
}

kernels::RowsParameters Rows::parameters() const {
  const auto per_dimension = [&](const Shape& numbers) {
    dispatch::PerDimension components{};
    for (std::size_t i = 0; i < across.size(); ++i) components[i] = numbers[across[i]];
    return components;
  };
  const Layout& in = problem.operands[0].layout;
  const Layout& out = problem.operands[1].layout;
  return {.in = memory[0],
          .in_offset = offset_in(memory[0], in.offset),
          .in_stride = in.strides[axis],
          .in_strides = per_dimension(in.strides),
          .out = memory[1],
          .out_offset = offset_in(memory[1], out.offset),
          .out_stride = out.strides[axis],
          .out_strides = per_dimension(out.strides),
          .rank = across.size(),
          .shape = per_dimension(in.shape),
          .rows = count,
          .length = length,
          .is_exclusive = problem.options.as<Options>().exclusive};
}

dispatch::Step Rows::step(std::string file, dispatch::KernelCall kernel,
                          const Geometry& geometry) const {
  dispatch::Step step{.file = std::move(file), .kernel = std::move(kernel), .geometry = geometry};
  OperatorCode::in(problem.code[0]).add_to(step, type);
  return step;
}

}  // namespace scan

extern constinit const dispatch::Operation scan_operation{.name = "scan",
                                                          .operands = scan::operand_names,
                                                          .inputs = 1,
                                                          .works_in_place = true,
                                                          .variants = scan::variants,
                                                          .validate = scan::validate};

}  // namespace ops

Event scan(Queue& queue, const View& in, const View& out, const ScanOptions& options) {
  const std::array views{&in, &out};
  const std::size_t axis = options.axis.value_or(in.shape().rank() - 1);
  return dispatch::execute(queue, {.operation = ops::scan_operation,
                                   .views = views,
                                   .options = ops::scan::Options{axis, options.exclusive},
                                   .code = {dispatch::CodeRef{options.op.state()}},
                                   .variant = options.variant});
}

}  // namespace weft
