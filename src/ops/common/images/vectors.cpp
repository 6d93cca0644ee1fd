#include "ops/common/images/vectors.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"

namespace weft::ops::images {

ImageVector ImageVector::choose(const Images& input, const Images& output, bool channels_match,
                                bool is_for_cpu, const DeviceInfo& device) {
  if (is_for_cpu) {
    const std::size_t vector_width = cpu_vector_width(device);
    const bool has_runs = input.has_channel_packs(1) && input.channels() >= vector_width / 2;
    return {channels_match && has_runs ? Along::channels : Along::columns, vector_width, true};
  }
  const std::size_t pack = 16 / size_of(input.operand.type);
  if (channels_match && input.has_channel_packs(pack) && output.has_channel_packs(pack))
    return {Along::channels, pack, false};
  // That leaves the columns or the channels to neighbouring work-items, whose accesses then merge.
  return {Along::rows, 4, false};
}

std::vector<Define> ImageVector::defines() const {
  return {
      {"VECTOR_WIDTH", count}, {"VECTORS_ALONG", static_cast<int>(along)}, {"FOR_CPU", is_for_cpu}};
}

kernels::WeftImageWalk image_walk(const Images& output, Along along, std::size_t vector_width) {
  const auto steps = [&](Along dimension, std::size_t size) {
    return dimension == along ? base::ceil_div(size, vector_width) : size;
  };
  const std::size_t channels = steps(Along::channels, output.channels());
  const std::size_t rows = steps(Along::rows, output.height());
  const std::size_t columns = steps(Along::columns, output.width());
  return {.vectors = output.count() * channels * rows * columns,
          .channel_steps = divisor(channels),
          .row_steps = divisor(rows),
          .column_steps = divisor(columns),
          .channels = output.channels(),
          .is_channels_last = output.is_channels_last()};
}

std::size_t image_group_items(const geometry::DeviceLimits& limits) {
  return std::bit_floor(
      std::min({std::size_t{256}, limits.max_group_items, limits.max_group_extent[0]}));
}

GridBlock image_groups(std::size_t items, const geometry::DeviceLimits& limits) {
  const std::size_t group_items = image_group_items(limits);
  return {Grid{base::ceil_div(items, group_items)}, Block{group_items}};
}

}  // namespace weft::ops::images
