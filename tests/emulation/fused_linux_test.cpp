// What a graph fuses into the matrix kernels, on each emulated GPU.
#include "emulation/plans.hpp"
#include "graph/fusable.hpp"
#include "graph/passes/pass.hpp"
#include "graph/recorder.hpp"
#include "runtime/queue.hpp"

namespace weft::test::emulation {
namespace {

graph::Recording fuse(const Queue& queue, const Calls& calls) {
  graph::Recorder recorder{queue};
  {
    const runtime::Captures::Scope scope{queue.state()->captures, recorder};
    calls();
  }
  return optimize(queue, std::move(recorder).finish());
}

/// The calls are fused for the real device, and the one that is left is planned for the target.
void check_emulated(const Target& target, Workspace& room, const Calls& calls) {
  const graph::Recording recording = fuse(room.queue, calls);
  REQUIRE(recording.commands.size() == 1);
  const graph::SuiteCall& call = *recording.commands.front().call();
  dispatch::Problem problem = call.key.problem;
  const dispatch::Shifts shifts = take_shifts(problem);
  const Settings defaults;
  dispatch::Planner planner{target.device, target.limits, defaults, dispatch::assume_it_works};
  const dispatch::Plan plan = find_variant(*call.key.operation, "mma").plan(problem, planner);
  REQUIRE(call.is_served_by(plan));

  dispatch::Bound bound{.shifts = shifts, .scalars = call.scalars};
  for (std::size_t i = 0; i < bound.operands.size(); ++i) {
    if (call.region(i).has_memory())
      bound.operands.at(i) = recording.storages[call.region(i).storage].owners.at(0)->memory.get();
  }
  room.check_alike(calls, [&] { CHECK(run_plan(target, room.queue, plan, bound) > 0); });
}

}  // namespace

TEST_CASE("fused calls give the plain calls' results on every vendor's instructions") {
  SKIP_UNLESS(why_unavailable().empty(), why_unavailable());
  constexpr Scalar f16 = Scalar::f16;
  const Linear one_row{.depth = 768, .type = f16, .format = Quantization::q4_0};
  const Linear three_rows{.rows = 3, .type = f16, .format = Quantization::q8_0};
  const std::vector<std::function<Calls(Workspace&)>> programs{
      [&](Workspace& room) { return norm_and_product(room, one_row, false); },
      [&](Workspace& room) { return gated_product(room, one_row, false); },
      [&](Workspace& room) { return product_and_rope(room, three_rows, RopePairing::halves); },
      [&](Workspace& room) { return norm_and_product(room, three_rows, true); },
      [&](Workspace& room) { return gated_product(room, three_rows, true); },
      [&](Workspace& room) { return product_and_epilogue(room, {.rows = 137, .type = f16}); },
      [&](Workspace& room) {
        return product_and_epilogue(room, {.rows = 21, .type = f16, .format = Quantization::q4_0});
      },
      [&](Workspace& room) { return ResidualBlock{.type = f16}.in(room); }};
  // The short form gives each target one of them.
  std::size_t turn = 0;
  for (const Target& target : all_targets()) {
    for (std::size_t i = 0; i < programs.size(); ++i) {
      if (!long_form() && i != turn % programs.size()) continue;
      INFO(target.name(), ", program ", i);
      Workspace room;
      check_emulated(target, room, programs[i](room));
    }
    ++turn;
  }
}

}  // namespace weft::test::emulation
