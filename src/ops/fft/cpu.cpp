#include <algorithm>

#include "base/checked.hpp"
#include "ops/fft/butterflies.hpp"
#include "ops/fft/fft.hpp"
#include "ops/fft/pass.hpp"
#include "ops/fft/tables.hpp"

namespace weft::ops::fft {
namespace {

/// In the order in which they are taken. The first two keep a butterfly within 32 registers.
constexpr std::array<std::size_t, 8> cpu_radices{8, 4, 2, 13, 11, 7, 5, 3};

void add_cpu_pass(dispatch::Plan& plan, const Pass& pass, std::size_t lanes,
                  const geometry::DeviceLimits& limits) {
  Factors radices;
  std::uint64_t packed = 0;
  std::size_t rest = pass.length;
  for (const std::size_t radix : cpu_radices) {
    for (; rest % radix == 0; rest /= radix) {
      packed |= std::uint64_t{radix} << 4 * radices.size();
      radices.push_back(radix);
    }
  }

  const std::size_t tiles = base::ceil_div(pass.lines(), lanes);
  const std::size_t share = base::ceil_div(tiles, 16 * limits.compute_units);
  const Header butterflies = butterflies_header({cpu_radices.begin(), cpu_radices.end()});
  plan.steps.push_back(
      {.file = "ops/fft/cpu.cl",
       .defines = {dispatch::type_define("TYPE", pass.type),
                   {"LANES", lanes},
                   {"LINE_NUMBER", "ulong"}},
       .kernel =
           kernels::transform_lanes{
               .pass = pass.parameters(plan.add_table(twiddle_table(pass.type, radices))),
               .sizes = pass.sizes(),
               .lines = pass.lines_record(),
               .radices = packed,
               .share = share,
               .room = RawLocal{Type::of(pass.type, lanes), 4 * (pass.length + 1)}},
       .geometry = GridBlock{Grid{base::ceil_div(tiles, share)}, Block{1}},
       .headers = {butterflies}});
}

}  // namespace

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const std::size_t vector_bytes =
      sizeof(float) * std::clamp<std::size_t>(planner.device.float_vector_width, 4, 16);
  const std::size_t lanes = vector_bytes / size_of(problem.operands[0].type);
  const std::size_t longest =
      std::min(planner.tunable("longest", 2048, {256, 512, 1024, 2048, 4096}),
               planner.limits.local_memory_bytes / (4 * vector_bytes) - 2);
  return plan_passes(problem, planner,
                     {.largest_prime = 13,
                      .longest_along = longest,
                      .longest_across = longest,
                      .longest_of_several = longest,
                      .scratch_bytes = planner.tunable("scratch_mib", 4, {1, 4, 16, 256}) << 20,
                      .add_pass = [&](dispatch::Plan& plan, const Pass& pass) {
                        add_cpu_pass(plan, pass, lanes, planner.limits);
                      }});
}

}  // namespace weft::ops::fft
