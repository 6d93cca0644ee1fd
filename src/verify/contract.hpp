// What an operation is tested and timed with. Whatever is described here needs no line elsewhere.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/quantized.hpp>

#include "dispatch/operation.hpp"
#include "ops/common/operations.hpp"
#include "verify/host_array.hpp"

namespace weft::verify {

/// A problem to test or time, on random data.
struct Case {
  std::string description{};
  dispatch::Problem problem{};
  dispatch::Scalars scalars{};
  /// Whether the outputs' old contents count. If not, they start as NaN.
  bool reads_outputs = false;
  /// Too much work for a simulator.
  bool is_large = false;
  /// Whether an output may rightly hold NaN. Otherwise that shows an element that was not written.
  bool yields_nan = false;
  /// Changes the random data into what the case is about: valid indices, say, or equal keys.
  std::function<void(std::span<HostArray> operands)> fill{};
  /// Takes the place of the operation's reference or `verify_outputs`, for a case that computes
  /// something else.
  std::function<std::string(std::span<const HostArray> before, std::span<const HostArray> after)>
      verify_outputs{};
};

/// What `weft bench` was asked for.
struct Benchmark {
  std::span<const std::size_t> shape;
  Scalar type;
  /// One of the operation's forms, or empty.
  std::string_view form{};
  /// Only if its contract `takes_weights`.
  std::optional<Quantization> weights{};
};

/// The arithmetic and the memory traffic that a problem cannot avoid.
struct Cost {
  double flops = 0;
  double bytes = 0;
};

/// NaN and the infinities must be met exactly.
struct Expected {
  double value = 0;
  double tolerance = 0;
};

/// What one element of one output should be. Large cases ask for a sample only.
using Reference = std::function<Expected(std::size_t operand, const Shape& index)>;

struct Contract {
  const dispatch::Operation& operation;
  Cost (*cost)(const dispatch::Problem&);
  /// Works in double precision, on the operands as they are before the call.
  Reference (*reference)(const Case&, std::span<const HostArray> operands) = nullptr;
  /// Instead of that, for results that are exact or that only make sense as a whole: says what is
  /// wrong with the outputs in `after`, or nothing.
  std::string (*verify_outputs)(const Case&, std::span<const HostArray> before,
                                std::span<const HostArray> after) = nullptr;
  std::vector<Case> (*contract_cases)() = nullptr;

  /// As "MxNxK": a benchmark's shape has as many numbers.
  std::string_view shape_form{};
  std::vector<std::size_t> (*default_shape)(const DeviceInfo&) = nullptr;
  Scalar default_type = Scalar::f32;
  /// Other benchmarks than the plain one, such as "causal".
  std::span<const std::string_view> forms{};
  /// Whether its benchmarks come with quantised weights too.
  bool takes_weights = false;
  Case (*bench_case)(const Benchmark&) = nullptr;
};

/// One for each operation of src/ops, in the order of their names.
std::span<const Contract* const> all_contracts();

/// Throws InvalidArgument, with the names that there are.
const Contract& find_contract(std::string_view operation);

/// The bytes of all of a problem's operands.
double bytes_of(const dispatch::Problem& problem);

/// That of an operation which only reads and writes those, once.
Cost traffic_cost(const dispatch::Problem& problem);

/// For a benchmark: far more elements than the caches hold.
std::vector<std::size_t> streaming_shape(const DeviceInfo& device);
/// As many, in rows of 4096.
std::vector<std::size_t> streaming_matrix_shape(const DeviceInfo& device);

}  // namespace weft::verify
