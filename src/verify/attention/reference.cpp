// Attention in double precision, a row at a time, and how far a kernel may be from it.
#include "verify/attention/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <fmt/core.h>

#include "base/parallel.hpp"

namespace weft::verify::attention {
namespace {

/// About this many elements of k are read to verify one result.
constexpr std::size_t reference_budget = std::size_t{1} << 23;
constexpr std::size_t min_verified_rows = 128;

struct RowIndex {
  std::size_t batch, head, row;
};

void read_row(const HostArray& array, const RowIndex& at, std::span<double> row) {
  const Shape& strides = array.operand().layout.strides;
  const std::size_t step = strides[head_dim_axis];
  visit_scalar(array.operand().type, [&]<class T>(T) {
    const T* from = array.data<T>() + at.batch * strides[batch_axis] +
                    at.head * strides[head_axis] + at.row * strides[row_axis];
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = static_cast<float>(from[i * step]);
  });
}

/// An element of what an operand is broadcast to; `absent` if it is not given.
double broadcast_at(const HostArray& array, const Shape& index, double absent) {
  if (!array.operand().is_given()) return absent;
  Shape own = array.operand().layout.shape;
  for (std::size_t i = 0; i < own.rank(); ++i)
    own[i] = own[i] == 1 ? 0 : index[index.rank() - own.rank() + i];
  return array[own];
}

struct Score {
  std::size_t key_index = 0;
  double value = 0;
  /// The sum of its terms' magnitudes, which its rounding error is in proportion to.
  double magnitude = 0;
};

/// Of the keys that a query sees.
std::vector<Score> score_row(const Sizes& sizes, double scale, std::span<const HostArray> operands,
                             const RowIndex& at) {
  std::vector<double> q(sizes.head_dim);
  std::vector<double> k(sizes.head_dim);
  read_row(operands[query], at, q);
  const Range range = keys_in_bounds(sizes, sequence_of(sizes, operands, at.batch), at.row);
  std::vector<Score> scores;
  for (std::size_t j = range.first; j < range.end; ++j) {
    const Shape index{at.batch, at.head, at.row, j};
    const double added = broadcast_at(operands[bias], index, 0);
    if (broadcast_at(operands[mask], index, 1) == 0 || (std::isinf(added) && added < 0)) continue;
    read_row(operands[key], {at.batch, at.head / sizes.gqa_group(), j}, k);
    Score score;
    for (std::size_t i = 0; i < sizes.head_dim; ++i) {
      score.value += q[i] * k[i];
      score.magnitude += std::abs(q[i] * k[i]);
    }
    scores.push_back({j, scale * score.value + added, scale * score.magnitude + std::abs(added)});
  }
  return scores;
}

// Each weight may be off by a rounding to the operands' type, as tensor cores take it; by its
// score's error; and by that of f32 sums, which grows as the root of their length. Such an error
// moves the result both through its own value and through the sum that divides them all.
std::vector<Expected> expected_row(const Sizes& sizes, double scale,
                                   std::span<const HostArray> operands, const RowIndex& at) {
  const std::vector<Score> scores = score_row(sizes, scale, operands, at);
  std::vector<Expected> row(sizes.head_dim);
  if (scores.empty()) return row;

  const double row_max = std::ranges::max(scores, {}, &Score::value).value;
  const double in_sums = unit_roundoff(Scalar::f32);
  const double any_weight =
      unit_roundoff(sizes.type) + in_sums * (8 + std::sqrt(static_cast<double>(scores.size())));
  double row_sum = 0;
  double row_sum_error = 0;
  std::vector<double> v(sizes.head_dim);
  for (const Score& score : scores) {
    const double weight = std::exp(score.value - row_max);
    const double error = weight * (any_weight + 8 * in_sums * score.magnitude);
    row_sum += weight;
    row_sum_error += error;
    read_row(operands[value], {at.batch, at.head / sizes.gqa_group(), score.key_index}, v);
    for (std::size_t i = 0; i < sizes.head_dim; ++i) {
      row[i].value += weight * v[i];
      row[i].tolerance += error * std::abs(v[i]);
    }
  }
  const double underflow = sizes.type == Scalar::f16 ? 0x1p-24 : std::numeric_limits<float>::min();
  for (Expected& entry : row) {
    entry.value /= row_sum;
    entry.tolerance =
        (entry.tolerance + row_sum_error * std::abs(entry.value)) / row_sum + underflow;
  }
  return row;
}

/// All rows, or a sample in which one in four is near an end of its head.
std::vector<RowIndex> rows_to_verify(const Sizes& sizes) {
  const std::size_t all = sizes.batches * sizes.heads * sizes.queries;
  const std::size_t affordable =
      std::max(reference_budget / (sizes.keys * sizes.head_dim + 1), min_verified_rows);
  std::vector<RowIndex> rows;
  for (std::size_t i = 0; i < std::min(all, affordable); ++i) {
    const std::size_t number = all <= affordable ? i : scramble(i) % all;
    const std::size_t head = number / sizes.queries;
    std::size_t row = number % sizes.queries;
    if (all > affordable && i % 4 == 0) row = i % 8 == 0 ? row % 4 : sizes.queries - 1 - row % 4;
    rows.push_back({head / sizes.heads, head % sizes.heads, row});
  }
  return rows;
}

}  // namespace

Sequence sequence_of(const Sizes& sizes, std::span<const HostArray> operands, std::size_t batch) {
  const auto length = [&](Role role, std::size_t all) {
    const auto most = static_cast<double>(all);
    return static_cast<std::size_t>(
        std::clamp(broadcast_at(operands[role], Shape{batch}, most), 0.0, most));
  };
  return {length(query_lengths, sizes.queries), length(key_lengths, sizes.keys)};
}

Range keys_in_bounds(const Sizes& sizes, const Sequence& sequence, std::size_t query_index) {
  if (query_index >= sequence.queries) return {};
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double position = real(query_index) + real(sequence.keys) - real(sequence.queries);
  const double window =
      sizes.window ? real(*sizes.window) : std::numeric_limits<double>::infinity();
  const auto among_keys = [&](double place) {
    return static_cast<std::size_t>(std::clamp(place, 0.0, real(sequence.keys)));
  };
  return {among_keys(position - window + 1), among_keys(position + (sizes.causal ? 1 : window))};
}

// Whole rows are verified, since one element of a row costs half as much as all of them.
std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const Sizes sizes{test_case.problem};
  const double scale = test_case.scalars[natural_scale.index].real();
  const std::vector<RowIndex> rows = rows_to_verify(sizes);
  std::vector<std::string> faults(rows.size());
  base::in_parallel(rows.size(), 4, [&](std::size_t first, std::size_t end) {
    std::vector<double> found(sizes.head_dim);
    for (std::size_t r = first; r < end; ++r) {
      const std::vector<Expected> expected = expected_row(sizes, scale, before, rows[r]);
      read_row(after[output], rows[r], found);
      for (std::size_t i = 0; i < sizes.head_dim && faults[r].empty(); ++i) {
        if (std::abs(found[i] - expected[i].value) <= expected[i].tolerance) continue;
        faults[r] = fmt::format("out[{}, {}, {}, {}] is {}, but should be {} within {:.2g}",
                                rows[r].batch, rows[r].head, rows[r].row, i, found[i],
                                expected[i].value, expected[i].tolerance);
      }
    }
  });
  for (const std::string& fault : faults) {
    if (!fault.empty()) return fault;
  }
  if (const auto place = after[output].find_nan()) {
    return fmt::format(
        "entry {} of the buffer of 'out' is NaN: it was not written, or came from outside an input",
        *place);
  }
  return {};
}

}  // namespace weft::verify::attention
