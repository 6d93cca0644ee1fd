// What `bench` and `tune` both run.
#pragma once

#include <vector>

#include <weft/suite.hpp>

#include "dispatch/executor.hpp"
#include "tuning/search.hpp"
#include "verify/trial.hpp"

namespace weft::verify {

/// A benchmark with its defaults filled in.
struct Workload {
  const Contract& contract;
  std::vector<std::size_t> shape;
  Scalar type;
  std::string form;
  std::optional<Quantization> weights;
  Case bench_case;
  /// The one that was named, or else the one that users get.
  const dispatch::Variant& variant;

  /// The same benchmark at another size.
  Case case_of(std::span<const std::size_t> sizes) const {
    return contract.bench_case({sizes, type, form, weights});
  }
  /// What a search's timings depend on, besides the device and the candidate.
  std::string circumstances() const;
};

/// Makes no data yet. Throws InvalidArgument, with the reason, if nothing can run it.
Workload make_workload(const Queue& queue, const Contract& contract,
                       const suite::BenchOptions& options);

/// To its completion, on the host's clock.
double time_call_ms(Queue& queue, const dispatch::Call& call);

/// A call of the trial as a search's candidate. It refers to the queue and the trial.
tuning::Runner runner_of(Queue& queue, Trial& trial, const dispatch::Call& call);

}  // namespace weft::verify
