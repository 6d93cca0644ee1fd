// Counts every value on the host, by the rule in the manual. The counts must be exactly those.
#include "verify/histogram/reference.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include <fmt/core.h>

#include "base/parallel.hpp"

namespace weft::verify::histogram {
namespace {

struct Rule {
  std::size_t bins;
  double lower, upper, scale;

  /// `bins` for a value that is not counted. The cases' integers are small enough for 64 bits.
  template <class T>
  std::size_t bin_of(T stored) const {
    using Real = std::conditional_t<ShortFloat<T> || std::is_same_v<T, float>, float, double>;
    const auto value = static_cast<Real>(stored);
    if (!(value >= lower && value < upper)) return bins;
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::size_t>(value - lower) * bins /
             static_cast<std::size_t>(upper - lower);
    } else {
      const Real place = (value - static_cast<Real>(lower)) * static_cast<Real>(scale);
      return std::min(static_cast<std::size_t>(place), bins - 1);
    }
  }
};

template <class T>
std::vector<std::size_t> count_on_host(const HostArray& values, const Rule& rule) {
  const Layout& layout = values.operand().layout;
  const bool is_packed = layout.is_packed();
  const auto place_of = [&](std::size_t number) {
    const Shape index = dispatch::index_of(number, layout.shape);
    return std::inner_product(index.begin(), index.end(), layout.strides.begin(), std::size_t{0});
  };
  std::vector<std::size_t> counts(rule.bins + 1);
  std::mutex mutex;
  base::in_parallel(layout.count(), 1 << 20, [&](std::size_t first, std::size_t end) {
    std::vector<std::size_t> own(counts.size());
    for (std::size_t i = first; i < end; ++i)
      ++own[rule.bin_of(values.data<T>()[is_packed ? i : place_of(i)])];
    const std::scoped_lock lock{mutex};
    std::ranges::transform(counts, own, counts.begin(), std::plus{});
  });
  return counts;
}

}  // namespace

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const HostArray& values = before[values_operand];
  const HostArray& counts = after[counts_operand];
  const dispatch::Scalars& scalars = test_case.scalars;
  const Rule rule{counts.operand().layout.count(), scalars[lower_scalar].real(),
                  scalars[upper_scalar].real(), scalars[scale_scalar].real()};
  if (rule.bins == 0) return {};
  const std::vector<std::size_t> expected = visit_scalar(
      values.operand().type, [&]<class T>(T) { return count_on_host<T>(values, rule); });
  for (std::size_t bin = 0; bin < rule.bins; ++bin) {
    if (counts[Shape{bin}] == static_cast<double>(expected[bin])) continue;
    return fmt::format("counts[{}] is {}, but should be {}", bin, counts[Shape{bin}],
                       expected[bin]);
  }
  return {};
}

}  // namespace weft::verify::histogram
