// Sizes the tiles of mma.cl.
#include "ops/attention/tasks.hpp"
#include "ops/common/nvidia/nvidia.hpp"

namespace weft::ops::attention {
namespace {

constexpr std::size_t warp_items = 32;
constexpr std::size_t warp_rows = 16;

std::string why_not_mma(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (std::string why = nvidia::needs_ptx(problem, device); !why.empty()) return why;
  return Sizes{problem}.type == Scalar::f32 ? "it takes f16 and bf16" : "";
}

dispatch::Plan plan_mma(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const std::size_t head_dim = padded_head_dim(sizes);
  const std::size_t warps = planner.tunable("warps", 4, {2, 4, 8});
  // Two tiles must fit in the 48 KiB that OpenCL allows.
  const std::size_t tile_keys = head_dim <= 128 ? planner.tunable("tile_keys", 64, {32, 64}) : 32;
  dispatch::Plan plan;
  const Tasks tasks{problem,
                    {warps * warp_rows, tile_keys, sizes.gqa_group()},
                    planner.limits.compute_units * 3,
                    plan,
                    planner};
  tasks.add_steps({.file = "ops/attention/mma.cl",
                   .defines = {{"HEAD_DIM", head_dim},
                               {"TILE_KEYS", tile_keys},
                               {"WARPS", warps},
                               {"ALIGNED", has_aligned_rows(problem, 8)}},
                   .kernel = kernels::attention_mma{tasks.parameters()},
                   .geometry = GridBlock{Grid{tasks.count()}, Block{warps * warp_items}}});
  return plan;
}

}  // namespace

constinit const dispatch::Variant mma_variant{"mma", why_not_mma, plan_mma};

}  // namespace weft::ops::attention
