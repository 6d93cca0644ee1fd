#pragma once

#include <functional>
#include <span>
#include <vector>

#include <weft/roofline.hpp>

#include "profile/bench_context.hpp"

namespace weft::profile {

/// Work that can be made to last as long as need be, and whose best rate is a roof.
struct Probe {
  /// Raised to each rate that is seen, in billions a second.
  double* roof = nullptr;
  /// The operations or bytes of one round.
  double amount = 0;
  /// Enqueues so many rounds.
  std::function<void(Word rounds)> run{};
  /// Does the same from a known state, and throws Error if the result is wrong.
  std::function<void(Word rounds)> check{};
  /// The most for which `check` knows the result.
  Word max_rounds = 1 << 18;
  Word rounds = 1;
};

/// Times the probes in turn, several times over, so that a slow spell of the machine spoils no roof
/// alone. Then checks them.
void run_probes(BenchContext& bench, std::span<Probe> probes);

/// The program of cl_kernels/profile/roofs.cl needs both sets.
std::vector<Define> compute_defines(const BenchContext& bench);
std::vector<Define> memory_defines(const BenchContext& bench);

/// These give `roofs` its rows, and probes that refer to those and to the context.
std::vector<Probe> compute_probes(BenchContext& bench, const Program& program,
                                  roofline::Roofs& roofs);
std::vector<Probe> memory_probes(BenchContext& bench, const Program& program,
                                 roofline::Roofs& roofs);
std::vector<Probe> transfer_probes(BenchContext& bench, roofline::Roofs& roofs);

/// Raises the roofs of the types that tensor cores work on. What fails is left out, with a warning.
void add_tensor_roofs(BenchContext& bench, roofline::Roofs& roofs);
/// Whether that will try wgmma.
bool may_use_wgmma(const Queue& queue);

}  // namespace weft::profile
