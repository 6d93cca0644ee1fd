#include "ops/fft/pass.hpp"

#include <algorithm>

namespace weft::ops::fft {
namespace {

bool has_pairs(const End& end, const std::vector<Dimension>& dimensions,
               std::size_t Dimension::*stride) {
  return end.form != Form::real && end.part_stride == 1 && end.offset % 2 == 0 &&
         end.stride % 2 == 0 &&
         std::ranges::all_of(dimensions, [&](const Dimension& d) { return d.*stride % 2 == 0; });
}

kernels::End record_of(const End& end) {
  return {.stride = end.stride,
          .part_stride = end.part_stride,
          .count = end.count,
          .form = static_cast<int>(end.form),
          .chirps = end.chirps,
          .span = end.span};
}

std::size_t column_dimension(const std::vector<Dimension>& dimensions) {
  return static_cast<std::size_t>(std::ranges::find(dimensions, true, &Dimension::is_columns) -
                                  dimensions.begin());
}

}  // namespace

std::size_t Pass::lines() const {
  std::size_t count = 1;
  for (const Dimension& dimension : dimensions) count *= dimension.size;
  return count;
}

bool Pass::reads_across() const {
  const Dimension& fastest = dimensions.front();
  return fastest.size > 1 && (fastest.is_columns || fastest.from_stride < from.stride * columns);
}

bool Pass::writes_across() const {
  const Dimension& fastest = dimensions.front();
  if (fastest.is_columns) return to.span > 1;
  return fastest.size > 1 && fastest.to_stride < to.stride * to.span;
}

bool Pass::reads_pairs() const {
  return has_pairs(from, dimensions, &Dimension::from_stride);
}

bool Pass::writes_pairs() const {
  return has_pairs(to, dimensions, &Dimension::to_stride);
}

kernels::PassParameters Pass::parameters(dispatch::Memory twiddles) const {
  return {.from = from.memory,
          .from_offset = dispatch::offset_in(from.memory, from.offset),
          .to = to.memory,
          .to_offset = dispatch::offset_in(to.memory, to.offset),
          .twiddles = twiddles,
          .chirp = chirp,
          .spectrum = spectrum,
          .sign = conjugates_input ? -1.0 : 1.0,
          .re_scale = scale,
          .im_scale = conjugates_output ? -scale : scale};
}

kernels::UntangleParameters Pass::untangle_parameters() const {
  return {.to = to.memory,
          .to_offset = dispatch::offset_in(to.memory, to.offset),
          .lines = lines_record(),
          .end = record_of(to),
          .scale = scale};
}

kernels::Pass Pass::sizes() const {
  return {.length = length, .columns = columns, .from = record_of(from), .to = record_of(to)};
}

kernels::Lines Pass::lines_record() const {
  kernels::Lines record{.count = lines(),
                        .sizes = {},
                        .from_strides = {},
                        .to_strides = {},
                        .rank = dimensions.size(),
                        .column_dimension = column_dimension(dimensions)};
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    record.sizes.at(i) = dimensions[i].size;
    record.from_strides.at(i) = dimensions[i].from_stride;
    record.to_strides.at(i) = dimensions[i].to_stride;
  }
  return record;
}

}  // namespace weft::ops::fft
