// Sizes the tiles of hopper.cl.
#include <algorithm>

#include "ops/attention/tasks.hpp"
#include "ops/common/nvidia/nvidia.hpp"

namespace weft::ops::attention {
namespace {

constexpr std::size_t hopper_items = 384;
constexpr std::size_t hopper_rows = 128;
constexpr std::size_t tensor_map_bytes = 128;

std::string why_not_hopper(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (std::string why = nvidia::needs_hopper(problem, device); !why.empty()) return why;
  const Sizes sizes{problem};
  if (sizes.type == Scalar::f32) return "it takes f16 and bf16";
  if (sizes.queries <= 32 || sizes.keys == 0) return "its tiles would be mostly empty";
  return has_aligned_rows(problem, 8) ? "" : "it needs rows that are aligned runs of 16 bytes";
}

dispatch::Plan plan_hopper(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const std::size_t head_dim = padded_head_dim(Sizes{problem});
  // Larger heads leave fewer registers for scores, and less local memory for keys.
  const std::size_t tile_keys =
      head_dim <= 128 ? planner.tunable("tile_keys", 128, {64, 96, 128}) : 64;
  const std::size_t units = planner.limits.compute_units;
  dispatch::Plan plan;
  const Tasks tasks{problem, {hopper_rows, tile_keys, 1, 12}, units, plan, planner};

  const dispatch::Memory maps = plan.add_scratch(3 * tensor_map_bytes);
  dispatch::Memory taken = nullptr;
  if (tasks.count() > units) taken = plan.add_zeroed_scratch(sizeof(std::uint32_t));
  tasks.add_steps(
      {.file = "ops/attention/hopper.cl",
       .defines = {{"HEAD_DIM", head_dim}, {"TILE_KEYS", tile_keys}},
       .kernel = kernels::attention_hopper{.job = tasks.parameters(), .maps = maps, .taken = taken},
       .geometry = GridBlock{Grid{std::min(tasks.count(), units)}, Block{hopper_items}},
       .feature = &nvidia::hopper});
  return plan;
}

}  // namespace

constinit const dispatch::Variant hopper_variant{
    .name = "hopper", .why_not = why_not_hopper, .plan = plan_hopper, .feature = &nvidia::hopper};

}  // namespace weft::ops::attention
