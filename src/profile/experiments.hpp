#pragma once

#include <weft/costs.hpp>

#include "profile/bench_context.hpp"

namespace weft::profile {

/// The shapes of cl_kernels/profile/costs.cl.
inline constexpr Word bank_lanes = 32;
inline constexpr Word bank_reads = 16;
inline constexpr Word round_steps = 32;
inline std::size_t stir_width(const BenchContext& bench) {
  return bench.is_cpu ? 16 : 4;
}

Program build_experiments(const BenchContext& bench);

/// That file's STIR, so many times.
Word stirred(Word x, Word steps, Word kind = 0);

/// The median seconds of commands that write all of `out`, once they have passed `check_words`.
double checked_seconds(BenchContext& bench, std::string_view what, const Buffer<Word>& out,
                       const Action& enqueue, const std::function<Word(std::size_t)>& expected);

/// As "is about as fast", "is 2.5 times as slow" or "is 1.3 times as fast".
std::string effect_of(double slowdown);

// Each gives a Curve without its name.
costs::Curve stride_cost(BenchContext& bench);
costs::Curve divergence_cost(BenchContext& bench);
costs::Curve banks_cost(BenchContext& bench);
costs::Curve occupancy_cost(BenchContext& bench);
costs::Curve tiling_cost(BenchContext& bench);
costs::Curve fusion_cost(BenchContext& bench);
costs::Curve overlap_cost(BenchContext& bench);

}  // namespace weft::profile
