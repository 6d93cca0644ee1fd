// The host's side of decode.cl.
#include <algorithm>
#include <bit>

#include "ops/attention/job.hpp"

namespace weft::ops::attention {
namespace {

/// A work-item's partial scores, with its share of its team's scores and state.
constexpr std::size_t item_bytes = 10 * sizeof(float);

std::size_t decode_head_dim(const Sizes& sizes) {
  return std::bit_ceil(padded_head_dim(sizes));
}

std::string why_not_decode(const dispatch::Problem& problem, const DeviceInfo& device) {
  // One compute unit reads so much in about the time that a second launch, to join splits, takes.
  constexpr std::size_t most_bytes = std::size_t{512} << 10, least_rows = 32;
  const Sizes sizes{problem};
  const std::size_t keys = keys_of_a_query(sizes);
  const std::size_t head_dim = decode_head_dim(sizes);
  if (sizes.batches * sizes.heads * sizes.queries >
      std::max<std::size_t>(device.compute_units, least_rows))
    return "it takes no more rows than the device has compute units";
  if (2 * keys * head_dim * size_of(sizes.key_type) > most_bytes) return "the cache is too long";
  if (std::min(device.max_group_items, device.max_group_extent[0]) < head_dim ||
      device.local_memory_bytes < head_dim * item_bytes)
    return "it needs a work-item for each of a head's columns";
  return has_aligned_rows(problem, 16 / size_of(sizes.key_type))
             ? ""
             : "it needs rows that are aligned runs of 16 bytes";
}

dispatch::Plan plan_decode(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Sizes sizes{problem};
  const geometry::DeviceLimits& limits = planner.limits;
  const std::size_t head_dim = decode_head_dim(sizes);
  const std::size_t items = std::max(
      head_dim, std::bit_floor(std::min({planner.tunable("group_items", 512, {256, 512}),
                                         limits.max_group_items, limits.max_group_extent[0],
                                         limits.local_memory_bytes / item_bytes})));
  std::vector<Define> defines = job_defines(problem);
  defines.insert(defines.end(), {{"GROUP_SIZE", items}, {"HEAD_DIM", head_dim}});
  return {.steps = {{.file = "ops/attention/decode.cl",
                     .defines = std::move(defines),
                     .kernel = kernels::attention_decode{job_parameters(problem)},
                     .geometry = GridBlock{Grid{sizes.queries, sizes.batches * sizes.heads},
                                           Block{items, 1}}}}};
}

}  // namespace

constinit const dispatch::Variant decode_variant{"decode", why_not_decode, plan_decode};

}  // namespace weft::ops::attention
