// A fusion merges a producer into a consumer that reads its result, and the two then run where the
// consumer did. A pass says only how; `optimize` checks that the order of all else allows it.
#pragma once

#include <string>

#include "graph/command.hpp"

namespace weft::graph {

/// Two commands that might become one.
struct Link {
  const Queue& queue;
  const Command& producer;
  const Command& consumer;
  /// What the producer writes.
  Region result;
  /// Why that is needed afterwards too; empty if it is not.
  std::string why_kept;

  /// For a fusion that does not store it.
  void require_spent() const;
};

struct Fusion {
  bool (*may_produce)(const Command&);
  bool (*may_consume)(const Command&);
  /// Throws InvalidArgument, with the reason, if the two cannot be one.
  SuiteCall (*merge)(const Link&);
  /// Whether the producer is so cheap that each of several readers may repeat it.
  bool may_repeat = false;
};

/// Throws such a reason unless the condition holds.
void require(bool condition, const char* reason);

/// Whether a command is a call of that operation, and nothing has been fused into it.
bool is_plain(const Command& command, std::string_view operation);

/// An elementwise call into another, or into a reduction.
extern const Fusion elementwise_chains;
/// An elementwise call into the product or convolution before it, gated activations too.
extern const Fusion epilogues;
/// RoPE and the scatter that appends to a KV cache.
extern const Fusion rope_with_append;
/// Either or both of those into the product of few rows before them.
extern const Fusion rotary_endings;
/// A norm into the products of few rows that read it.
extern const Fusion norm_prologues;

/// Removes dead stores, and applies each of the fusions.
Recording optimize(const Queue& queue, const Recording& recording);

}  // namespace weft::graph
