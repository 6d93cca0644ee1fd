// Checks calls against PyTorch, and times them beside it.
#pragma once

#include "../comparison.hpp"
#include "call.hpp"

namespace peers::sweep {

struct Outcome {
  std::string call;
  bool is_composite;
  /// Of one call among several in a row. Without PyTorch, its time is 0.
  Milliseconds ours{}, theirs{};
  /// What is wrong with Weft's result, if anything.
  std::string flaw{};

  double ratio() const { return theirs / ours; }
};

void print_outcome_heading();
void print_outcome(const Outcome& outcome);

/// Prints each outcome as it comes. Each side makes as many calls in a row as take Weft `burst`.
std::vector<Outcome> try_calls(Session& session, std::span<const Call> calls,
                               Milliseconds burst = Milliseconds{0.5});

Row mean_row(const std::string& job, std::span<const Outcome> outcomes,
             std::optional<double> target = {});

/// Throws if any has a flaw.
void require_right(std::span<const Outcome> outcomes);

}  // namespace peers::sweep
