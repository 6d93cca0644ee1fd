// From a problem to passes. Axes are transformed one after another. Along each, an even number of
// real points counts as half as many complex ones, a length with a large prime factor becomes a
// convolution by Bluestein's algorithm, and what is too long for one pass is factored into several.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checked.hpp"
#include "ops/fft/fft.hpp"
#include "ops/fft/pass.hpp"
#include "ops/fft/tables.hpp"

namespace weft::ops::fft {
namespace {

/// An operand or scratch memory, with the pairs' dimension set apart.
struct Array {
  dispatch::Memory memory;
  Layout layout;
  /// Nothing if it is real.
  std::optional<std::size_t> part_stride;
};

Array array_of(const dispatch::Problem& problem, std::size_t index, bool is_real) {
  const Layout& layout = problem.operands[index].layout;
  if (is_real) return {dispatch::OperandAt{index}, layout, std::nullopt};
  const std::size_t pairs = layout.shape.rank() - 1;
  return {dispatch::OperandAt{index},
          {layout.shape.without(pairs), layout.strides.without(pairs), layout.offset},
          layout.strides[pairs]};
}

/// The transforms along one axis.
struct Sequences {
  /// In complex points.
  std::size_t length;
  End from, to;
  /// The fastest first.
  std::vector<Dimension> batch;
  /// How many of those lie within a step along the axis.
  std::size_t inner_rank = 0;
  double scale = 1;

  std::size_t count() const { return Pass{.type = Scalar::f32, .dimensions = batch}.lines(); }
};

/// Orders the batch as the end that is read across does, and joins what can be walked as one.
void arrange_batch(Sequences& sequences) {
  std::vector<Dimension>& batch = sequences.batch;
  const bool follows_input = std::ranges::any_of(
      batch, [&](const Dimension& d) { return d.from_stride < sequences.from.stride; });
  const auto stride = follows_input ? &Dimension::from_stride : &Dimension::to_stride;
  std::ranges::stable_sort(batch, {}, stride);
  for (std::size_t i = batch.size(); i-- > 1;) {
    Dimension& inner = batch[i - 1];
    if (batch[i].from_stride != inner.size * inner.from_stride ||
        batch[i].to_stride != inner.size * inner.to_stride)
      continue;
    inner.size *= batch[i].size;
    batch.erase(batch.begin() + static_cast<std::ptrdiff_t>(i));
  }
  const std::size_t step = (follows_input ? sequences.from : sequences.to).stride;
  sequences.inner_rank = static_cast<std::size_t>(
      std::ranges::count_if(batch, [&](const Dimension& d) { return d.*stride < step; }));
}

Sequences sequences_along(std::size_t axis, const Array& from, const Array& to, double scale) {
  const auto end_of = [&](const Array& array) -> End {
    return {.memory = array.memory,
            .offset = array.layout.offset,
            .stride = array.layout.strides[axis],
            .part_stride = array.part_stride.value_or(0),
            .count = array.layout.shape[axis],
            .form = array.part_stride ? Form::complex : Form::real};
  };
  Sequences sequences{0, end_of(from), end_of(to), {}, 0, scale};
  sequences.length = std::max(sequences.from.count, sequences.to.count);

  const bool is_inverse = !to.part_stride;
  End& signal = is_inverse ? sequences.to : sequences.from;
  End& spectrum = is_inverse ? sequences.from : sequences.to;
  if (signal.form == Form::real && signal.count % 2 == 0) {
    signal.form = Form::complex;
    signal.part_stride = std::exchange(signal.stride, 2 * signal.stride);
    spectrum.form = Form::untangled;
    sequences.length = spectrum.count = signal.count /= 2;
    if (!is_inverse) sequences.scale /= 2;
  } else if (is_inverse) {
    spectrum.form = Form::half_spectrum;
    sequences.scale *= 2;
  }

  for (std::size_t i = 0; i < from.layout.shape.rank(); ++i) {
    if (i == axis || from.layout.shape[i] == 1) continue;
    sequences.batch.push_back({from.layout.shape[i], from.layout.strides[i], to.layout.strides[i]});
  }
  arrange_batch(sequences);
  return sequences;
}

class Decomposition {
 public:
  Decomposition(const dispatch::Problem& problem, const dispatch::Planner& planner,
                const PassEngine& engine)
      : type_{problem.operands[0].type},
        is_inverse_{problem.options.as<Options>().is_inverse()},
        planner_{planner},
        engine_{engine} {}

  /// Scratch memory for a packed copy of a complex array, with the dimensions in the same order.
  Array add_array_like(const Array& array) {
    const Layout& like = array.layout;
    std::vector<std::size_t> order(like.shape.rank());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return like.strides[i]; });
    Layout layout{like.shape, like.shape};
    std::size_t stride = 2;
    for (const std::size_t i : order)
      layout.strides[i] = std::exchange(stride, stride * like.shape[i]);
    return {plan_.add_scratch(stride * size_of(type_)), layout, 1};
  }

  void add_axis(std::size_t axis, const Array& from, const Array& to, double scale) {
    const Sequences sequences = sequences_along(axis, from, to, scale);
    const bool convolves = largest_prime_factor(sequences.length) > engine_.largest_prime;
    const std::size_t points = convolves ? convolution_length(sequences.length) : sequences.length;
    const std::size_t longest =
        sequences.inner_rank > 0 ? engine_.longest_across : engine_.longest_along;
    if (points <= longest) return add_passes(sequences, points, {points});
    add_in_pieces(sequences, points,
                  balanced_factors(points, std::min(longest, engine_.longest_of_several)));
  }

  dispatch::Plan finish() && { return std::move(plan_); }

 private:
  /// Cuts the batch along its slowest dimensions, to keep the scratch memory small.
  void add_in_pieces(const Sequences& sequences, std::size_t points, const Factors& lengths) {
    constexpr std::size_t most_pieces = 256, least_across = 64;
    const std::size_t bytes = 2 * size_of(type_) * points * sequences.count();
    const std::size_t room = std::min(planner_.device.max_allocation_bytes,
                                      std::max(engine_.scratch_bytes, bytes / most_pieces));
    const auto cut = std::find_if(sequences.batch.rbegin(), sequences.batch.rend(),
                                  [](const Dimension& d) { return d.size > 1; });
    if (bytes <= room || cut == sequences.batch.rend())
      return add_passes(sequences, points, lengths);

    const auto index = static_cast<std::size_t>(sequences.batch.rend() - cut) - 1;
    const std::size_t slice_bytes = bytes / cut->size;
    std::size_t size = std::max<std::size_t>(room / slice_bytes, 1);
    if (index == 0 && sequences.inner_rank > 0 &&
        base::round_up(size, least_across) * slice_bytes <= planner_.device.max_allocation_bytes)
      size = base::round_up(size, least_across);
    for (std::size_t first = 0; first < cut->size; first += size) {
      Sequences piece = sequences;
      piece.batch[index].size = std::min(size, cut->size - first);
      piece.from.offset += first * cut->from_stride;
      piece.to.offset += first * cut->to_stride;
      if (size == 1)
        add_in_pieces(piece, points, lengths);
      else
        add_passes(piece, points, lengths);
    }
  }

  /// `points` is the product of the passes' lengths, and beyond the sequences' for a convolution.
  /// Its second transform takes the lengths backwards, and so begins with the first's last lines.
  void add_passes(const Sequences& sequences, std::size_t points, Factors lengths) {
    const bool convolves = points > sequences.length;
    const std::size_t turn = lengths.size() - 1;
    for (std::size_t i = turn; convolves && i-- > 0;) lengths.push_back(lengths[i]);
    const bool untangles_apart =
        sequences.to.form == Form::untangled && (convolves || lengths.size() > 1);

    std::size_t span = 1;
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      const bool is_first = i == 0, is_last = i + 1 == lengths.size();
      Pass pass{.type = type_,
                .length = lengths[i],
                .columns = points / lengths[i],
                .from = sequences.from,
                .to = sequences.to,
                .dimensions = sequences.batch,
                .conjugates_input = is_inverse_ && is_first,
                .conjugates_output = is_inverse_ && is_last,
                .scale = is_last && !untangles_apart ? sequences.scale : 1};
      if (untangles_apart) pass.to.form = Form::complex;
      if (!is_first)
        pass.from = scratch_end(i - 1, sequences, points, pass, &Dimension::from_stride);
      if (!is_last) pass.to = scratch_end(i, sequences, points, pass, &Dimension::to_stride);
      pass.from.span = span;
      if (convolves) {
        pass.from.chirps = is_first;
        pass.to.chirps = is_last;
        pass.chirp = plan_.add_table(chirp_table(type_, sequences.length));
      }
      if (convolves && i == turn) {
        pass.spectrum = plan_.add_table(chirp_spectrum_table(type_, sequences.length));
        span = 1;
      }
      pass.to.span = span;
      span *= pass.length;
      add_columns(pass, sequences);
      engine_.add_pass(plan_, pass);
    }
    if (untangles_apart) add_untangling(sequences);
  }

  /// Where pass number `writer` leaves its results, packed in the order of the batch. It sets the
  /// pass's strides for that end.
  End scratch_end(std::size_t writer, const Sequences& sequences, std::size_t points, Pass& pass,
                  std::size_t Dimension::*stride_of) {
    End end{.part_stride = 1, .count = points};
    std::size_t stride = 2;
    for (std::size_t i = 0; i <= pass.dimensions.size(); ++i) {
      if (i == sequences.inner_rank) end.stride = std::exchange(stride, stride * points);
      if (i < pass.dimensions.size())
        pass.dimensions[i].*stride_of = std::exchange(stride, stride * pass.dimensions[i].size);
    }
    std::optional<dispatch::ScratchAt>& scratch = between_passes_.at(writer % 2);
    if (!scratch) scratch = plan_.add_scratch(0);
    std::size_t& bytes = plan_.scratch_bytes[scratch->index];
    bytes = std::max(bytes, stride * size_of(type_));
    end.memory = *scratch;
    return end;
  }

  static void add_columns(Pass& pass, const Sequences& sequences) {
    if (pass.columns > 1) {
      pass.dimensions.insert(
          pass.dimensions.begin() + static_cast<std::ptrdiff_t>(sequences.inner_rank),
          {.size = pass.columns, .is_columns = true});
    }
    if (pass.dimensions.empty()) pass.dimensions.emplace_back();
  }

  void add_untangling(const Sequences& sequences) {
    Pass pass{.type = type_,
              .columns = base::ceil_div(sequences.length / 2 + 1, engine_.untangled_at_once),
              .to = sequences.to,
              .dimensions = sequences.batch,
              .scale = sequences.scale};
    add_columns(pass, sequences);
    engine_.add_untangling(plan_, pass);
  }

  Scalar type_;
  bool is_inverse_;
  const dispatch::Planner& planner_;
  const PassEngine& engine_;
  dispatch::Plan plan_;
  std::array<std::optional<dispatch::ScratchAt>, 2> between_passes_;
};

double scale_of(const dispatch::Problem& problem) {
  const auto options = problem.options.as<Options>();
  const Shape signal = signal_shape(problem);
  double points = 1;
  for (const std::size_t axis : options.axes()) points *= static_cast<double>(signal[axis]);
  if (options.norm == FftNorm::ortho) return 1 / std::sqrt(points);
  return (options.norm == FftNorm::backward) == options.is_inverse() ? 1 / points : 1;
}

}  // namespace

dispatch::Plan plan_passes(const dispatch::Problem& problem, const dispatch::Planner& planner,
                           const PassEngine& engine) {
  const auto options = problem.options.as<Options>();
  const Array x = array_of(problem, 0, options.kind == Kind::rfft);
  const Array y = array_of(problem, 1, options.kind == Kind::irfft);
  std::vector<std::size_t> axes = options.axes();
  if (options.kind != Kind::irfft) std::reverse(axes.begin(), axes.end());

  Decomposition decomposition{problem, planner, engine};
  const Array between =
      options.kind == Kind::irfft && axes.size() > 1 ? decomposition.add_array_like(x) : y;
  for (const std::size_t axis : axes) {
    const bool is_last = axis == axes.back();
    decomposition.add_axis(axis, axis == axes.front() ? x : between, is_last ? y : between,
                           is_last ? scale_of(problem) : 1);
  }
  return std::move(decomposition).finish();
}

}  // namespace weft::ops::fft
