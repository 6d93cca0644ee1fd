#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "verify/host_array.hpp"

namespace weft::verify {

/// The indices of the first k along an axis, in the order of the suite's sorts. `index` gives the
/// others. The NaNs must all have the same bits.
inline std::vector<std::size_t> first_in_order(const HostArray& x, Shape index, std::size_t axis,
                                               std::size_t k, bool descending) {
  std::vector<std::tuple<bool, double, bool>> keys(x.operand().layout.shape[axis]);
  for (index[axis] = 0; index[axis] < keys.size(); ++index[axis]) {
    const double key = x[index];
    keys[index[axis]] =
        std::isnan(key) ? std::tuple{true, 0.0, false} : std::tuple{false, key, !std::signbit(key)};
  }
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.data(), order.data() + k, order.data() + order.size(),
                    [&](std::size_t a, std::size_t b) {
                      return keys[a] == keys[b] ? a < b : (keys[a] < keys[b]) != descending;
                    });
  order.resize(k);
  return order;
}

}  // namespace weft::verify
