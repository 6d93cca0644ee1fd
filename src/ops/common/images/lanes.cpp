#include "ops/common/images/lanes.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"

namespace weft::ops::images {

ImageLanes ImageLanes::choose(const Images& input, const Images& output, bool channels_match,
                              bool is_for_cpu, const DeviceInfo& device) {
  if (is_for_cpu) {
    const std::size_t lanes = cpu_lanes(device);
    const bool has_runs = input.has_channel_packs(1) && input.channels() >= lanes / 2;
    return {channels_match && has_runs ? Along::channels : Along::columns, lanes, true};
  }
  const std::size_t pack = 16 / size_of(input.operand.type);
  if (channels_match && input.has_channel_packs(pack) && output.has_channel_packs(pack))
    return {Along::channels, pack, false};
  // That leaves the columns or the channels to neighbouring work-items, whose accesses then merge.
  return {Along::rows, 4, false};
}

std::vector<Define> ImageLanes::defines() const {
  return {{"LANES", count}, {"LANES_ALONG", static_cast<int>(along)}, {"FOR_CPU", is_for_cpu}};
}

ImageWalk::ImageWalk(const Images& output, Along along, std::size_t lanes) {
  const auto steps = [&](Along dimension, std::size_t size) {
    return dimension == along ? base::ceil_div(size, lanes) : size;
  };
  const std::size_t channels = steps(Along::channels, output.channels());
  const std::size_t rows = steps(Along::rows, output.height());
  const std::size_t columns = steps(Along::columns, output.width());
  vectors = output.count() * channels * rows * columns;
  digits = divisors({channels, rows, columns});
  digits[6] = output.channels();
  digits[7] = output.is_channels_last() ? 1 : 0;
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
