#include <algorithm>

#include "base/checked.hpp"
#include "ops/fft/butterflies.hpp"
#include "ops/fft/fft.hpp"
#include "ops/fft/pass.hpp"
#include "ops/fft/tables.hpp"

namespace weft::ops::fft {
namespace {

/// In the order in which they are taken. A butterfly of 16 would not fit 32 registers.
constexpr std::array<std::size_t, 8> cpu_radices{8, 4, 2, 13, 11, 7, 5, 3};

std::vector<Define> cpu_defines(const Pass& pass, std::size_t lanes) {
  return {dispatch::type_define("TYPE", pass.type), {"LANES", lanes}, {"LINE_NUMBER", "ulong"}};
}

/// Pieces of work dealt out to groups of one work-item, with several for each core to even them
/// out.
struct Shares {
  std::size_t each, count;

  Shares(std::size_t pieces, const geometry::DeviceLimits& limits)
      : each{base::ceil_div(pieces, 16 * limits.compute_units)},
        count{base::ceil_div(pieces, each)} {}

  GridBlock geometry() const { return {Grid{count}, Block{1}}; }
};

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
  const Shares shares{base::ceil_div(pass.lines(), lanes), limits};
  const kernels::transform_lanes kernel{
      .pass = pass.parameters(plan.add_table(twiddle_table(pass.type, radices))),
      .sizes = pass.sizes(),
      .lines = pass.lines_record(),
      .radices = packed,
      .share = shares.each,
      .room = RawLocal{Type::of(pass.type, lanes), 4 * (pass.length + 1)}};
  plan.steps.push_back({.file = "ops/fft/cpu.cl",
                        .defines = cpu_defines(pass, lanes),
                        .kernel = kernel,
                        .geometry = shares.geometry(),
                        .headers = {butterflies_header({cpu_radices.begin(), cpu_radices.end()})}});
}

void add_cpu_untangling(dispatch::Plan& plan, const Pass& pass, std::size_t lanes,
                        const geometry::DeviceLimits& limits) {
  const Shares shares{pass.lines(), limits};
  plan.steps.push_back({.file = "ops/fft/cpu_untangle.cl",
                        .defines = cpu_defines(pass, lanes),
                        .kernel = kernels::untangle_lanes{.untangle = pass.untangle_parameters(),
                                                          .share = shares.each},
                        .geometry = shares.geometry()});
}

}  // namespace

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const std::size_t vector_bytes =
      sizeof(float) * std::clamp<std::size_t>(planner.device.float_vector_width, 4, 16);
  const std::size_t lanes = vector_bytes / size_of(problem.operands[0].type);
  // Local memory holds two arrays of pairs of vectors, each with a point to spare.
  const std::size_t longest = std::min(planner.tunable("longest", 2048, {256, 512, 1024, 2048}),
                                       planner.limits.local_memory_bytes / (4 * vector_bytes) - 2);
  const auto add_pass = [&](dispatch::Plan& plan, const Pass& pass) {
    add_cpu_pass(plan, pass, lanes, planner.limits);
  };
  const auto add_untangling = [&](dispatch::Plan& plan, const Pass& pass) {
    add_cpu_untangling(plan, pass, lanes, planner.limits);
  };
  return plan_passes(problem, planner,
                     {.largest_prime = 13,
                      .longest_along = longest,
                      .longest_across = longest,
                      .longest_of_several = longest,
                      .scratch_bytes = planner.tunable("scratch_mib", 4, {1, 4, 16, 256}) << 20,
                      .add_pass = add_pass,
                      .add_untangling = add_untangling,
                      .untangled_at_once = lanes});
}

}  // namespace weft::ops::fft
