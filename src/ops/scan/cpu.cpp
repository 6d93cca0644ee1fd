// Deals whole rows to the cores where there are enough, and else chunks that fit their caches.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/scan/scan.hpp"

namespace weft::ops::scan {
namespace {

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  constexpr const char* file = "ops/scan/cpu.cl";
  constexpr std::size_t rows_a_core = 4;
  const Rows rows{problem};
  const std::size_t chunk_length =
      planner.tunable("chunk_kib", 128, {16, 32, 64, 128, 256, 512}) * 1024 / size_of(rows.type);
  const std::size_t chunks = base::ceil_div(rows.length, chunk_length);
  // Writing past the caches pays if they could not hold the output anyway.
  const bool is_large =
      2 * rows.count * rows.length * size_of(rows.type) > planner.device.cache_bytes;
  const std::size_t streams = planner.tunable("stream", is_large ? 1 : 0, {0, 1});

  dispatch::Plan plan;
  if (chunks == 1 || rows.count >= rows_a_core * planner.limits.compute_units) {
    const std::size_t share = base::ceil_div(chunk_length, rows.length);
    const kernels::scan_whole_rows kernel{
        .rows = rows.parameters(), .streams = streams, .share = share};
    plan.steps.push_back(
        rows.step(file, kernel, GridBlock{Grid{base::ceil_div(rows.count, share)}, Block{1}}));
    return plan;
  }
  const kernels::scan_chunks kernel{
      .rows = rows.parameters(),
      .streams = streams,
      .chunks = chunks,
      .chunk_length = chunk_length,
      .tickets = plan.add_zeroed_scratch(sizeof(std::uint32_t)),
      .notices = plan.add_zeroed_scratch(rows.count * chunks * rows.notice_bytes())};
  plan.steps.push_back(
      rows.step(file, kernel, GridBlock{Grid{planner.limits.compute_units}, Block{1}}));
  return plan;
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};

}  // namespace weft::ops::scan
