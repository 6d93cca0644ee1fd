#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <weft/expression.hpp>
#include <weft/operator.hpp>
#include <weft/queue.hpp>

namespace weft {

struct ReduceOptions {
  Operator op = Operator::sum();
  /// By default, all of them, in row-major order.
  std::optional<std::size_t> axis{};
  /// By default, the first that suits.
  std::string_view variant{};
};

/// Combines the elements of a view or an expression, which is never stored. `result` has x's shape
/// without the axis, or with 1 there; with no axis, it has one element. The elements are first cast
/// to the result's type, or to f32 for f16 and bf16, so a wider result sums without overflow. No
/// elements give the operator's identity. The same call gives the same bits on the same device.
WEFT_API Event reduce(Queue& queue, const Expression& x, const View& result,
                      const ReduceOptions& options = {});

/// Waits for the reduction of all of x, as a T: `reduce<float>(queue, a * b)`.
template <detail::HostNumber T>
T reduce(Queue& queue, const Expression& x, const Operator& op = Operator::sum()) {
  const Buffer<T> result = queue.allocate<T>(1);
  T number{};
  queue.after({reduce(queue, x, result, {.op = op})}).download(result, std::span{&number, 1});
  return number;
}

struct ArgOptions {
  /// By default, all of them: the index then counts elements in row-major order.
  std::optional<std::size_t> axis{};
  /// By default, the first that suits.
  std::string_view variant{};
};

/// The index of the first least or greatest element, or of the first NaN if there is one. `result`
/// is shaped as for `reduce`, and of an integer type that holds every index. Throws InvalidArgument
/// if there are no elements to choose from.
WEFT_API Event argmin(Queue& queue, const Expression& x, const View& result,
                      const ArgOptions& options = {});
WEFT_API Event argmax(Queue& queue, const Expression& x, const View& result,
                      const ArgOptions& options = {});

/// These wait for the index in all of x.
WEFT_API std::size_t argmin(Queue& queue, const Expression& x);
WEFT_API std::size_t argmax(Queue& queue, const Expression& x);

}  // namespace weft
