#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "dispatch/folded_grid.hpp"
#include "kernels/top_k.hpp"
#include "ops/common/movement/walk.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/common/operations.hpp"
#include "ops/top_k/top_k.hpp"

namespace weft::ops::top_k {
namespace {

std::size_t entry_bytes(const dispatch::Problem& problem) {
  return size_of(problem.operands[x_role].type) == 8 ? 16 : 8;
}

/// A step without a kernel or a geometry, and its parameters.
std::pair<dispatch::Step, kernels::RowParameters> rows_step(const char* file,
                                                            const dispatch::Problem& problem) {
  const Sizes sizes{problem};
  const dispatch::Operand& x = problem.operands[x_role];
  const dispatch::Operand& indices = problem.operands[indices_role];
  // An output that is left out may lie anywhere.
  const auto layout = [&](Role role) -> const Layout& {
    return problem.operands[problem.operands[role].is_given() ? role : x_role].layout;
  };
  movement::Walk walk =
      movement::walk_around(sizes.axis, layout(values_role), x.layout, layout(indices_role));
  walk.simplify(&movement::PerArray::from);
  dispatch::Step step = walk_step(file, walk);
  step.defines.insert(
      step.defines.end(),
      {{"KEY", fmt::format("u{}", 8 * size_of(x.type))},
       {"INDEX", indices.is_given() && size_of(indices.type) == 8 ? "ulong" : "uint"}});
  if (x.type == Scalar::bf16) step.defines.emplace_back("MANTISSA_BITS", 7);
  return {step,
          {.walk = walk_parameters(walk),
           .rows = sizes.rows,
           .length = sizes.length,
           .k = sizes.k,
           .order = key_order(x.type, problem.options.as<TopKProblem>().descending),
           .x = dispatch::OperandAt{x_role},
           .x_offset = offset_of(problem, x_role),
           .x_stride = x.layout.strides[sizes.axis],
           .values = dispatch::OperandAt{values_role},
           .values_offset = offset_of(problem, values_role),
           .values_stride = layout(values_role).strides[sizes.axis],
           .indices = dispatch::OperandAt{indices_role},
           .indices_offset = offset_of(problem, indices_role),
           .indices_stride = layout(indices_role).strides[sizes.axis]}};
}

/// The entries that a group can sort in its local memory.
std::size_t capacity_of(const dispatch::Problem& problem, const geometry::DeviceLimits& limits) {
  constexpr std::size_t spare_bytes = 64;
  // On llvmpipe, the kernel's local arrays count twice.
  const std::size_t bytes = limits.local_memory_bytes / (limits.is_cpu ? 2 : 1) - spare_bytes;
  return std::min<std::size_t>(2048, std::bit_floor(bytes / entry_bytes(problem)));
}

/// What portable.cl is built and launched with.
struct Chunking {
  std::size_t group, capacity, chunk = capacity;
  /// Null if whole chunks are sorted.
  const char* bound = nullptr;
  std::size_t most_selected = 0;
};

/// There are few groups and capacities, so that new lengths seldom compile.
Chunking choose_chunking(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr std::size_t short_row = 256, small_group = 64;
  const Sizes sizes{problem};
  const std::size_t most_group = std::bit_floor(planner.limits.max_group_items);
  if (sizes.length <= short_row) return {std::min(small_group, most_group), short_row};

  const std::size_t capacity = capacity_of(problem, planner.limits);
  const std::size_t group =
      std::min({planner.tunable("group", 256, {128, 256, 512}), most_group, capacity});
  // With a few to spare, a selection seldom has to tell equal keys apart.
  const std::size_t most_selected = std::min(std::bit_ceil(sizes.k + sizes.k / 16 + 16), capacity);
  if (sizes.k > capacity || sizes.length <= most_selected || capacity < short_row)
    return {group, capacity};

  constexpr std::size_t groups_a_unit = 8, least_chunk = 8192, most_chunk = 65'536, small_k = 64;
  const std::size_t wanted =
      base::ceil_div(groups_a_unit * planner.limits.compute_units, sizes.rows);
  const bool is_small =
      wanted == 1 && sizes.length <= least_chunk / 2 && most_selected <= short_row;
  Chunking chunking{is_small ? std::min(small_group, most_group) : group,
                    is_small ? short_row : capacity};
  // Chunks should fill the device, and their indices have 16 bits.
  std::size_t longest = std::clamp(sizes.length / wanted, least_chunk, most_chunk);
  const std::size_t fitting = chunking.capacity / sizes.k * chunking.group;
  const bool by_minima = sizes.k <= std::min(small_k, chunking.group) &&
                         fitting >= std::min(sizes.length, least_chunk);
  if (by_minima) longest = std::min(longest, fitting);
  chunking.chunk = base::ceil_div(sizes.length, base::ceil_div(sizes.length, longest));
  chunking.bound = by_minima ? "bound_by_minima" : "bound_by_digits";
  chunking.most_selected = most_selected;
  return chunking;
}

/// Whether the rows are too long for a group to sort or to select from.
bool suits_radix_sort(const dispatch::Problem& problem, const geometry::DeviceLimits& limits) {
  const Sizes sizes{problem};
  return sizes.k > capacity_of(problem, limits) && sizes.rows <= limits.max_groups[1];
}

dispatch::Plan plan_radix(const dispatch::Problem& problem, const dispatch::Planner& planner,
                          std::string_view sort_variant) {
  constexpr std::size_t items = 4;
  const Sizes sizes{problem};
  const std::size_t key_bytes = size_of(problem.operands[x_role].type);
  const Scalar code = key_bytes == 8 ? Scalar::u64 : key_bytes == 4 ? Scalar::u32 : Scalar::u16;
  const Layout rows = Layout::packed({sizes.rows, sizes.length});
  const bool has_indices = problem.operands[indices_role].is_given();
  const dispatch::Operand codes{code, rows};
  const dispatch::Operand places =
      has_indices ? dispatch::Operand{Scalar::u32, rows} : dispatch::Operand{};

  dispatch::Plan plan;
  const auto add_array = [&](const dispatch::Operand& array) -> dispatch::Memory {
    if (!array.is_given()) return nullptr;
    return plan.add_scratch(
        base::checked_multiply(rows.count(), size_of(array.type), "top_k's scratch"));
  };
  const dispatch::Memory code_memory = add_array(codes), place_memory = add_array(places);
  const kernels::SortedParameters sorted{.codes = code_memory, .places = place_memory};
  const auto made = rows_step("ops/top_k/radix.cl", problem);
  const auto add_step = [&](dispatch::KernelCall kernel, std::size_t row_length) {
    const std::size_t group = std::min<std::size_t>(256, planner.limits.max_group_items);
    dispatch::Step& step = plan.steps.emplace_back(made.first);
    step.defines.insert(step.defines.end(),
                        {dispatch::type_define("CODE", code), {"ITEMS", items}});
    step.kernel = std::move(kernel);
    dispatch::set_folded_grid(step, sizes.rows * base::ceil_div(row_length, group * items), group,
                              planner.limits);
  };
  add_step(kernels::pack_rows{.row = made.second, .sorted = sorted}, sizes.length);
  add_part(plan, planner,
           {.operation = sort_operation,
            .problem = {.operands = {codes, places, codes, places}},
            .operands = {code_memory, place_memory, code_memory, place_memory},
            .variant = sort_variant});
  add_step(kernels::unpack_rows{.row = made.second, .sorted = sorted}, sizes.k);
  return plan;
}

dispatch::Plan plan_chunks(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const Chunking chunking = choose_chunking(problem, planner);
  auto [step, parameters] = rows_step("ops/top_k/portable.cl", problem);
  step.defines.insert(step.defines.end(),
                      {{"GROUP_SIZE", chunking.group}, {"CAPACITY", chunking.capacity}});
  if (chunking.bound != nullptr) step.defines.emplace_back("BOUND", chunking.bound);
  std::size_t span = chunking.chunk, runs = base::ceil_div(sizes.length, span);
  std::size_t size = std::min(sizes.k, span);

  // Runs go back and forth between two arrays, each as large as the most that it ever holds.
  dispatch::Plan plan;
  const auto room_for_runs = [&](std::size_t turn) -> dispatch::Memory {
    if (runs == 1) return nullptr;
    if (turn < 2) plan.add_scratch(0);
    std::size_t& bytes = plan.scratch_bytes[turn % 2];
    bytes = std::max(bytes, base::checked_multiply(sizes.rows * runs, size * entry_bytes(problem),
                                                   "top_k's scratch"));
    return dispatch::ScratchAt{turn % 2};
  };
  dispatch::Memory sorted = room_for_runs(0);
  dispatch::Step& sorting = plan.steps.emplace_back(step);
  sorting.kernel = kernels::sort_chunks{.row = parameters,
                                        .chunk = span,
                                        .chunks = runs,
                                        .kept = size,
                                        .most_selected = chunking.most_selected,
                                        .runs = sorted};
  dispatch::set_folded_grid(sorting, sizes.rows * runs, chunking.group, planner.limits);

  // Most entries of short runs drop out after a few searches, so many can be merged at once.
  const std::size_t ways = planner.tunable("ways", sizes.k <= 256 ? 32 : 4, {2, 4, 8, 32});
  for (std::size_t turn = 1; runs > 1; ++turn) {
    const std::size_t from_runs = std::exchange(runs, base::ceil_div(runs, ways));
    const std::size_t from_size = std::exchange(size, std::min(sizes.k, size * ways));
    const dispatch::Memory from = std::exchange(sorted, room_for_runs(turn));
    dispatch::Step& merging = plan.steps.emplace_back(step);
    merging.kernel = kernels::merge_runs{.row = parameters,
                                         .from = from,
                                         .runs = from_runs,
                                         .size = from_size,
                                         .span = std::exchange(span, span * ways),
                                         .ways = ways,
                                         .kept = size,
                                         .merged = sorted};
    dispatch::set_folded_grid(merging,
                              base::ceil_div(sizes.rows * from_runs * from_size, chunking.group),
                              chunking.group, planner.limits);
  }
  return plan;
}

/// Only the radix sort has PTX.
dispatch::Plan plan_nvidia(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return suits_radix_sort(problem, planner.limits) ? plan_radix(problem, planner, {})
                                                   : plan_chunks(problem, planner);
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return suits_radix_sort(problem, planner.limits) ? plan_radix(problem, planner, "portable")
                                                   : plan_chunks(problem, planner);
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const std::size_t share = base::ceil_div(sizes.rows, 4 * planner.limits.compute_units);
  const std::size_t items = base::ceil_div(sizes.rows, share);
  const std::size_t room =
      std::min(sizes.length, 2 * sizes.k + planner.tunable("spare", 128, {32, 128, 512}));
  dispatch::Plan plan;
  auto [step, parameters] = rows_step("ops/top_k/cpu.cl", problem);
  step.kernel =
      kernels::select_rows{.row = parameters,
                           .share = share,
                           .room = room,
                           .scratch = plan.add_scratch(base::checked_multiply(
                               items * 2 * room, entry_bytes(problem), "top_k's scratch"))};
  step.geometry = GridBlock{Grid{items}, Block{1}};
  plan.steps.push_back(std::move(step));
  return plan;
}

}  // namespace

constinit const dispatch::Variant nvidia_variant{"nvidia", nvidia::needs_volta, plan_nvidia};
constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::top_k
