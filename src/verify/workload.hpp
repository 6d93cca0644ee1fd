// What `bench` and `tune` both run.
#pragma once

#include <vector>

#include <weft/suite.hpp>

#include "dispatch/executor.hpp"
#include "verify/contract.hpp"

namespace weft::verify {

/// A benchmark with its defaults filled in.
struct Workload {
  std::vector<std::size_t> shape;
  Scalar type;
  Case bench_case;
  /// The one that was named, or else the one that users get.
  const dispatch::Variant& variant;
};

/// Makes no data yet. Throws InvalidArgument, with the reason, if nothing can run it.
Workload make_workload(const Queue& queue, const Contract& contract,
                       const suite::BenchOptions& options);

/// To its completion, on the host's clock.
double time_call_ms(Queue& queue, const dispatch::Call& call);

}  // namespace weft::verify
