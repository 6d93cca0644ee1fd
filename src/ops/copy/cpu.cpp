#include <algorithm>

#include "ops/copy/copy.hpp"

namespace weft::ops::copy {

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Walk walk = arranged_walk(problem, sizeof(std::uint64_t));
  const std::size_t share =
      planner.tunable("share_kib", 256, {16, 64, 256, 1024}) * 1024 / walk.unit_bytes;
  movement::Blocking blocking = whole_rows(walk, share);
  if (is_crosswise(walk)) {
    blocking = {planner.tunable("block_columns", std::max<std::size_t>(64 / walk.unit_bytes, 16),
                                {16, 32, 64, 128, 256}),
                planner.tunable("block_rows", 1024, {16, 64, 256, 1024, 4096})};
    // A plane of few rows is taken in longer pieces.
    blocking.width *= std::max<std::size_t>(64 / walk[1].size, 1);
  }
  auto [step, shares] = share_step("ops/copy/cpu.cl", walk, blocking, share);
  step.kernel = kernels::copy_blocks{.walk = walk_parameters(walk, blocking),
                                     .share = shares,
                                     .streams = should_stream(walk, planner),
                                     .from = dispatch::OperandAt{0},
                                     .from_offset = walk.from_offset(0),
                                     .to = dispatch::OperandAt{1},
                                     .to_offset = walk.to_offset(1)};
  return {{std::move(step)}};
}

}  // namespace weft::ops::copy
