// The variants share bfs.cl, and differ in how they deal out the frontier.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "kernels/bfs.hpp"
#include "ops/bfs/bfs.hpp"

namespace weft::ops::bfs {
namespace {

struct Dealing {
  std::size_t group;
  std::size_t team;
  /// The pieces that a group takes at once.
  std::size_t batch;
  /// The most pieces for which one group is quicker than a launch.
  std::size_t narrow;
  /// The vertices that a work-item clears.
  std::size_t share;
  /// Whether a plain load may race with an atomic, which spares most of them.
  bool peeks;
  /// The levels that one `walk` takes at most. This keeps a launch far below the time after which a
  /// display's driver would end it.
  std::size_t most_levels = 1 << 13;
  /// The batches that a group takes at most in one `spread`.
  std::size_t most_batches = geometry::unlimited;
};

/// Goes on with `step` unless the Progress shows an empty frontier.
dispatch::Readback readback_of(dispatch::ScratchAt progress, std::size_t step) {
  return {progress, [step](const dispatch::Status& status) {
            return status[0] == status[1] ? std::nullopt : std::optional{step};
          }};
}

dispatch::Plan plan_search(const dispatch::Problem& problem, dispatch::Planner& planner,
                           const Dealing& dealing) {
  const std::size_t rounds = planner.tunable("rounds", 4, {1, 2, 4, 8});
  const std::size_t groups_a_unit = planner.tunable("groups_a_unit", 8, {1, 2, 4, 8, 16});
  const csr::Sizes sizes{problem};
  const Layout& levels = problem.operands[levels_operand].layout;
  const std::size_t capacity = most_pieces(sizes);
  const std::size_t batches = base::ceil_div(capacity, dealing.batch);
  const std::size_t spreading_groups =
      std::clamp(groups_a_unit * planner.limits.compute_units,
                 base::ceil_div(batches, dealing.most_batches), batches);

  dispatch::Plan plan;
  const dispatch::ScratchAt progress = plan.add_scratch(sizeof(dispatch::Status));
  dispatch::Step common = csr::step(problem, "ops/bfs/bfs.cl");
  common.defines.insert(common.defines.end(), {{"PIECE", piece_edges},
                                               {"GROUP", dealing.group},
                                               {"TEAM", dealing.team},
                                               {"BATCH", dealing.batch}});
  if (dealing.peeks) common.defines.emplace_back("PEEKS");
  const kernels::SearchParameters search{
      .csr = csr::parameters(problem),
      .levels = dispatch::OperandAt{levels_operand},
      .levels_start = offset_of(problem, levels_operand),
      .levels_stride = levels.strides[0],
      .queue = plan.add_scratch(capacity * sizeof(std::uint64_t)),
      .capacity = capacity,
      .progress = progress};
  const auto launch = [&](dispatch::KernelCall kernel, std::size_t groups) {
    dispatch::Step& step = plan.steps.emplace_back(common);
    step.kernel = std::move(kernel);
    step.geometry = GridBlock{Grid{groups}, Block{dealing.group}};
  };

  launch(
      kernels::start{
          .search = search, .share = dealing.share, .source = dispatch::ScalarAt{source_scalar}},
      base::ceil_div(sizes.rows, dealing.group * dealing.share));
  const kernels::walk walk{
      .search = search, .narrow = dealing.narrow, .most_levels = dealing.most_levels};
  launch(walk, 1);
  // A round with nothing left to do costs less than asking the device after each.
  const std::size_t first_round = plan.steps.size();
  for (std::size_t round = 0; round < rounds; ++round) {
    launch(kernels::spread{search}, spreading_groups);
    launch(walk, 1);
  }
  plan.steps.back().readback = readback_of(progress, first_round);
  return plan;
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  // A team's list of the vertices that it finds, and room for its scan.
  const std::size_t wanted_team = planner.tunable("team", 4, {2, 4, 8, 16, 32});
  const std::size_t team_bytes = (piece_edges + wanted_team + 1) * sizeof(std::uint32_t);
  const std::size_t group = std::bit_floor(std::min(
      {planner.tunable("group", 256, {64, 128, 256, 512, 1024}), planner.limits.max_group_items,
       planner.limits.local_memory_bytes / team_bytes * wanted_team}));
  const std::size_t team = std::min(wanted_team, group);
  const std::size_t teams = group / team;
  Dealing dealing{.group = group,
                  .team = team,
                  .batch = teams,
                  .narrow = teams * planner.tunable("narrow_turns", 8, {1, 2, 4, 8, 16}),
                  .share = 1,
                  .peeks = false};
  // llvmpipe breaks off a kernel's loops after 65535 rounds. A level takes up to 500 of them, and a
  // batch 130, which leaves half for queueing the pieces of hubs.
  if (planner.limits.is_cpu) {
    dealing.most_levels = 64;
    dealing.most_batches = 256;
  }
  return plan_search(problem, planner, dealing);
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan_search(problem, planner,
                     {.group = 1,
                      .team = 1,
                      .batch = 32,
                      .narrow = planner.tunable("narrow", 2048, {512, 2048, 8192}),
                      .share = 1 << 16,
                      .peeks = true});
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};
constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::bfs
