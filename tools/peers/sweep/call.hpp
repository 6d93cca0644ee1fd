// One call of the sweep, in terms that both Weft and python/jobs/sweep.py can follow.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <weft/queue.hpp>
#include <weft/view.hpp>

#include "../job.hpp"

namespace peers::sweep {

/// What an array's memory holds, as a formula of the address and of the array's place in its call.
enum class Fill : std::size_t {
  /// From -1 to 1, or for integers from -100 to 100.
  uniform,
  /// From 0.5 to 1.5.
  positive,
  /// From -8 to 8.
  logits,
  /// Integers below the bound.
  below,
  /// The same, all different.
  distinct,
  zeros,
  /// NaN, or for integers 127.
  poison,
};

struct Array {
  weft::Scalar type;
  weft::Layout layout;
  Fill fill = Fill::uniform;
  std::size_t bound = 0;

  Array(weft::Scalar element, const weft::Shape& shape, Fill contents = Fill::uniform,
        std::size_t limit = 0)
      : type{element}, layout{weft::Layout::packed(shape)}, fill{contents}, bound{limit} {}

  /// The same shape, packed with its dimensions in this order, the slowest-varying first.
  Array stored_as(const weft::Shape& order) const;
  /// Packed, with this dimension varying fastest.
  Array stored_along(std::size_t axis) const;
  /// As the first columns of rows that are so long.
  Array within(std::size_t columns) const;
  /// Laid out alike, to be written.
  Array as_output() const;

  /// Allocates and fills it, as the call's array number `place`.
  weft::View make(weft::Queue& queue, std::size_t place) const;
};

using Views = const std::vector<weft::View>&;
using Work = std::function<void()>;

/// Weft's and PyTorch's values at some row-major places of the output.
struct Samples {
  Indices places;
  std::span<const double> ours, theirs;
};

struct Call {
  /// Its name in sweep.py, which takes the inputs and then the options.
  std::string function;
  /// The inputs, and last the output.
  std::vector<Array> arrays;
  std::vector<std::size_t> options{};
  /// Does what comes before the timing, and gives what enqueues the call.
  std::function<Work(weft::Queue&, Views)> bind;
  /// Whether PyTorch needs several of its functions for it.
  bool is_composite = false;
  /// The type whose rounding the check allows for, if that is not the output's.
  std::optional<weft::Scalar> precision{};
  /// For random results: what is wrong with them, or nothing.
  std::function<std::string(const Samples&)> flaw{};

  /// For PyTorch, to be made `repeats` times in a row.
  Job job(std::size_t repeats) const;
  /// What is wrong with Weft's result, or nothing.
  std::string flaw_in(const Samples& samples) const;
};

/// For a call that needs nothing done beforehand.
template <class Enqueue>
auto directly(const Enqueue& enqueue) {
  return [enqueue](weft::Queue& queue, Views views) -> Work {
    return [enqueue, &queue, views] { enqueue(queue, views); };
  };
}

/// As "gemm f16[64x512] f16[512x96 :1,512] -> f16[64x96] (1, 0)", with strides unless packed.
std::string to_string(const Call& call);

/// The values at these row-major places.
std::vector<double> read_at(weft::Queue& queue, const weft::View& view, Indices places);

}  // namespace peers::sweep
