#include "dispatch/elementwise.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/core.h>
#include <weft/planners.hpp>

namespace weft::dispatch {
namespace {

/// The kernels always take two inputs and the output. A single input is given twice.
using Triple = std::array<std::size_t, 3>;

Triple triple_of(const Elementwise& op) {
  return {0, op.inputs - 1, op.inputs};
}

/// The same walk in as few dimensions as can be, the one that varies fastest in the output first.
struct Walk {
  std::size_t rank = 0;
  PerDimension shape{};
  std::array<PerDimension, 3> strides{};

  bool is_packed() const {
    return rank == 0 ||
           (rank == 1 && strides[0][0] == 1 && strides[1][0] == 1 && strides[2][0] == 1);
  }
};

Walk simplify(const Problem& problem, const Triple& triple) {
  const auto stride = [&](std::size_t operand, std::size_t dimension) {
    return problem.operands[triple[operand]].layout.strides[dimension];
  };
  const Shape& shape = problem.operands[0].layout.shape;
  std::vector<std::size_t> order(shape.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t dimension) { return stride(2, dimension); });

  Walk walk;
  for (const std::size_t dimension : order) {
    if (shape[dimension] == 1) continue;
    const auto continues = [&](std::size_t operand) {
      return stride(operand, dimension) ==
             walk.strides[operand][walk.rank - 1] * walk.shape[walk.rank - 1];
    };
    if (walk.rank > 0 && continues(0) && continues(1) && continues(2)) {
      walk.shape[walk.rank - 1] *= shape[dimension];
      continue;
    }
    for (std::size_t operand = 0; operand < 3; ++operand)
      walk.strides[operand][walk.rank] = stride(operand, dimension);
    walk.shape[walk.rank++] = shape[dimension];
  }
  return walk;
}

/// Integers are taken as unsigned, whose sums wrap around by definition.
std::string element_type(const Elementwise& op, Scalar type) {
  if (is_floating(type) && !op.moves_bits) return to_string(Type::of(type));
  return to_string(Type::of(*parse_scalar(fmt::format("u{}", 8 * size_of(type)))));
}

/// A step with all that the kernels have in common: their first seven arguments.
Step first_arguments(const Elementwise& op, const Problem& problem, const char* kernel) {
  Step step{.file = std::string{op.file},
            .defines = {{"ELEMENT", element_type(op, problem.operands[0].type)}},
            .kernel = kernel,
            .arguments = {problem.operands[0].layout.count()}};
  for (const std::size_t operand : triple_of(op)) {
    step.arguments.emplace_back(OperandAt{operand});
    step.arguments.emplace_back(problem.operands[operand].layout.offset);
  }
  return step;
}

/// Whether every operand starts on a vector of this width.
bool is_aligned(const Elementwise& op, const Problem& problem, std::size_t width) {
  return std::ranges::all_of(triple_of(op), [&](std::size_t operand) {
    return problem.operands[operand].layout.offset % width == 0;
  });
}

}  // namespace

void Elementwise::validate(const Problem& problem) const {
  const Operand& first = problem.operands[0];
  for (const Operand& other : std::span{problem.operands}.subspan(1, inputs)) {
    if (other.layout.shape != first.layout.shape) {
      throw InvalidArgument{fmt::format("{}: the shapes {} and {} differ", name,
                                        to_string(first.layout.shape),
                                        to_string(other.layout.shape))};
    }
    if (other.type != first.type) {
      throw InvalidArgument{fmt::format("{}: the types {} and {} differ", name,
                                        to_string(first.type), to_string(other.type))};
    }
  }
  if (first.type == Scalar::f16 && !moves_bits) {
    throw InvalidArgument{fmt::format("{} takes f32, f64 and integers, not f16", name)};
  }
}

Plan Elementwise::plan_naive(const Problem& problem) const {
  const Walk walk = simplify(problem, triple_of(*this));
  Step step = first_arguments(*this, problem, "each_element");
  step.geometry = AtLeast{problem.operands[0].layout.count()};
  step.arguments.insert(step.arguments.end(),
                        {walk.rank, walk.shape, walk.strides[0], walk.strides[1], walk.strides[2]});
  return {{std::move(step)}};
}

Plan Elementwise::plan_portable(const Problem& problem, Planner& planner) const {
  if (!simplify(problem, triple_of(*this)).is_packed()) return plan_naive(problem);
  const std::size_t bytes = planner.tunable("item_bytes", 16, {8, 16, 32});
  const auto width = std::clamp<std::size_t>(bytes / size_of(problem.operands[0].type), 2, 16);
  const std::size_t group = std::min(planner.tunable("group", 256, {64, 128, 256, 512, 1024}),
                                     planner.limits.max_group_items);
  const bool aligned = is_aligned(*this, problem, width);
  Step step = first_arguments(*this, problem, aligned ? "each_vector" : "each_strip");
  step.defines.emplace_back("WIDTH", width);
  step.geometry = geometry::cover_tiles(Extent{problem.operands[0].layout.count()},
                                        Extent{group * width}, Block{group});
  return {{std::move(step)}};
}

Plan Elementwise::plan_cpu(const Problem& problem, Planner& planner) const {
  if (!simplify(problem, triple_of(*this)).is_packed()) return plan_naive(problem);
  const std::size_t run = planner.tunable("run_kib", 256, {16, 64, 256, 1024}) * 1024 /
                          size_of(problem.operands[0].type);
  Step step = first_arguments(*this, problem, "each_run");
  step.arguments.emplace_back(run);
  step.geometry =
      geometry::cover_tiles(Extent{problem.operands[0].layout.count()}, Extent{run}, Block{1});
  return {{std::move(step)}};
}

Cost Elementwise::cost(const Problem& problem) const {
  const auto count = static_cast<double>(problem.operands[0].layout.count());
  return {moves_bits ? 0 : count,
          count * static_cast<double>((inputs + 1) * size_of(problem.operands[0].type))};
}

Case Elementwise::packed_case(const Shape& shape, Scalar type) const {
  Case packed{.description = fmt::format("{} of {}", to_string(shape), to_string(type))};
  std::fill_n(packed.problem.operands.begin(), inputs + 1, Operand{type, Layout::packed(shape)});
  packed.is_large = packed.problem.operands[0].layout.count() > 100'000;
  return packed;
}

std::vector<Case> Elementwise::contract_cases(std::initializer_list<Scalar> other_types) const {
  std::vector<Case> cases;
  for (const Shape& shape : std::initializer_list<Shape>{
           {0}, {3, 0}, {}, {1}, {7}, {1024}, {4099}, {3, 5, 7}, {1'000'003}}) {
    cases.push_back(packed_case(shape, Scalar::f32));
  }
  for (const Scalar type : other_types) cases.push_back(packed_case({1031}, type));

  const auto add_layouts = [&](std::string_view what, const Layout& input, const Layout& output) {
    Case& added = cases.emplace_back(packed_case(input.shape, Scalar::f32));
    added.description += fmt::format(", {}", what);
    added.problem.operands[0].layout = input;
    added.problem.operands[inputs].layout = output;
  };
  add_layouts("at aligned offsets", {{1001}, {1}, 8}, {{1001}, {1}, 64});
  add_layouts("at odd offsets", {{1001}, {1}, 3}, {{1001}, {1}, 1});
  add_layouts("from a transpose", {{33, 17}, {1, 33}}, {{33, 17}, {17, 1}});
  add_layouts("from a repeated row", {{9, 40}, {0, 1}}, {{9, 40}, {40, 1}});
  add_layouts("with gaps", {{4, 1, 5, 6}, {100, 7, 15, 2}, 5}, {{4, 1, 5, 6}, {1, 0, 4, 23}, 2});
  return cases;
}

std::vector<std::size_t> Elementwise::usual_shape(const DeviceInfo& device) {
  const std::size_t wanted = std::size_t{1} << (device.type == DeviceType::cpu ? 24 : 28);
  return {std::min(wanted, std::bit_floor(device.global_memory_bytes / 64))};
}

}  // namespace weft::dispatch
