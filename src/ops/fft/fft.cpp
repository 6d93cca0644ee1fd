#include "ops/fft/fft.hpp"

#include <fmt/core.h>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace fft {
namespace {

constexpr std::array<std::string_view, 2> operand_names{"x", "y"};

constexpr dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constexpr dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere, plan_portable};
constexpr std::array variants{&cpu_variant, &portable_variant};

Shape without_pairs(Kind kind, std::string_view operand, const Shape& shape) {
  if (shape.rank() >= 2 && shape[shape.rank() - 1] == 2) return shape.without(shape.rank() - 1);
  throw InvalidArgument{
      fmt::format("{}: '{}' must be complex, but is {}", name_of(kind), operand, to_string(shape)),
      "complex numbers are pairs in a last dimension of size 2, as in View{buffer, {n, 2}}"};
}

void validate(const dispatch::Problem& problem) {
  const auto options = problem.options.as<Options>();
  const std::string_view name = name_of(options.kind);
  const dispatch::Operand &x = problem.operands[0], &y = problem.operands[1];
  if (x.type != Scalar::f32 && x.type != Scalar::f64)
    throw InvalidArgument{fmt::format("{} takes f32 and f64, not {}", name, to_string(x.type))};
  if (y.type != x.type) {
    throw InvalidArgument{
        fmt::format("{}: 'x' is {}, but 'y' is {}", name, to_string(x.type), to_string(y.type))};
  }

  const Shape signal = signal_shape(problem);
  const std::size_t other = options.kind == Kind::irfft ? 0 : 1;
  const Shape& given = problem.operands[other].layout.shape;
  const auto refuse = [&](const std::string& advice) {
    throw InvalidArgument{fmt::format("{}: 'x' is {}, but 'y' is {}", name,
                                      to_string(x.layout.shape), to_string(y.layout.shape)),
                          advice};
  };
  if (without_pairs(options.kind, operand_names[other], given).rank() != signal.rank())
    refuse("but for the pairs, they must have as many dimensions");
  for (const std::size_t axis : options.axes()) {
    if (signal[axis] >= 1 && signal[axis] <= max_length) continue;
    throw InvalidArgument{
        fmt::format("{}: cannot transform the {} points of axis {}", name, signal[axis], axis),
        fmt::format("a length is from 1 to {}", max_length)};
  }
  Shape spectrum = signal.with(signal.rank(), 2);
  if (options.is_real()) spectrum[options.last_axis] = signal[options.last_axis] / 2 + 1;
  if (given != spectrum) {
    refuse(fmt::format("for that '{}', '{}' must be {}", operand_names[1 - other],
                       operand_names[other], to_string(spectrum)));
  }
}

/// Neither the direction nor the norm changes the kernels, so they share tuned values.
dispatch::PackedOptions option_classes(const dispatch::PackedOptions& packed) {
  auto options = packed.as<Options>();
  options.norm = FftNorm::backward;
  if (options.kind == Kind::ifft) options.kind = Kind::fft;
  return options;
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, 4> names{"fft", "ifft", "rfft", "irfft"};
  return names.at(static_cast<std::size_t>(kind));
}

std::vector<std::size_t> Options::axes() const {
  std::vector<std::size_t> listed;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    if ((other_axes >> axis & 1) != 0) listed.push_back(axis);
  }
  listed.push_back(last_axis);
  return listed;
}

Options options_for(Kind kind, const Shape& x, const FftOptions& options) {
  const std::size_t rank = (kind == Kind::rfft ? x : without_pairs(kind, "x", x)).rank();
  if (rank == 0) throw InvalidArgument{"rfft: 'x' has no dimension to transform"};
  const Shape axes = options.axes.rank() > 0 ? options.axes : Shape{rank - 1};
  std::size_t bits = 0;
  for (const std::size_t axis : axes) {
    if (axis >= rank) {
      throw InvalidArgument{fmt::format("{}: 'x' is {}, and has no axis {} to transform",
                                        name_of(kind), to_string(x), axis),
                            "axes count from 0, and the dimension of the pairs is none of them"};
    }
    if ((bits >> axis & 1) != 0)
      throw InvalidArgument{fmt::format("{}: axis {} is listed twice", name_of(kind), axis)};
    bits |= std::size_t{1} << axis;
  }
  const std::size_t last = axes[axes.rank() - 1];
  return {kind, last, bits ^ std::size_t{1} << last, options.norm};
}

Shape signal_shape(const dispatch::Problem& problem) {
  const Kind kind = problem.options.as<Options>().kind;
  const Shape& shape = problem.operands[kind == Kind::irfft ? 1 : 0].layout.shape;
  return kind == Kind::rfft || kind == Kind::irfft ? shape : without_pairs(kind, "x", shape);
}

}  // namespace fft

extern constinit const dispatch::Operation fft_operation{.name = "fft",
                                                         .operands = fft::operand_names,
                                                         .inputs = 1,
                                                         .works_in_place = true,
                                                         .variants = fft::variants,
                                                         .validate = fft::validate,
                                                         .option_classes = fft::option_classes};

namespace fft {
namespace {

Event execute(Kind kind, Queue& queue, const View& x, const View& y, const FftOptions& options) {
  const std::array views{&x, &y};
  return dispatch::execute(queue, {.operation = fft_operation,
                                   .views = views,
                                   .options = options_for(kind, x.shape(), options),
                                   .variant = options.variant});
}

}  // namespace
}  // namespace fft
}  // namespace ops

Event fft(Queue& queue, const View& x, const View& y, const FftOptions& options) {
  return ops::fft::execute(ops::fft::Kind::fft, queue, x, y, options);
}

Event ifft(Queue& queue, const View& x, const View& y, const FftOptions& options) {
  return ops::fft::execute(ops::fft::Kind::ifft, queue, x, y, options);
}

Event rfft(Queue& queue, const View& x, const View& y, const FftOptions& options) {
  return ops::fft::execute(ops::fft::Kind::rfft, queue, x, y, options);
}

Event irfft(Queue& queue, const View& x, const View& y, const FftOptions& options) {
  return ops::fft::execute(ops::fft::Kind::irfft, queue, x, y, options);
}

}  // namespace weft
