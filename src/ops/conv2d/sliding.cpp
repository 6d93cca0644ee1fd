// Plans sliding.cl: what a work-item owns, and how a work-group's grid is laid over the output.
#include <algorithm>
#include <bit>
#include <numeric>

#include "base/checked.hpp"
#include "ops/common/images/vectors.hpp"
#include "ops/conv2d/parts.hpp"

namespace weft::ops::conv2d {
namespace {

/// The window is unrolled, so these bound the kernel's length.
constexpr std::size_t max_sliding_taps = 169, max_sliding_stride = 4, most_unrolled_products = 3200;
constexpr std::size_t sliding_local_bytes = std::size_t{12} * 1024;

/// What a work-item owns, and how many channels it loads at once.
struct ItemBlock {
  std::size_t rows = 1, columns = 1, filters = 1, input_run = 1;
  bool is_depthwise = false;

  std::size_t sums() const { return rows * columns * filters; }
  std::size_t channels_at_once() const { return is_depthwise ? 1 : input_run; }
  /// What a set takes of local memory, with its padding.
  std::size_t least_pitch(const Convolution& conv) const {
    return channels_at_once() * conv.taps() + 1;
  }
  std::size_t products(const Convolution& conv) const {
    return sums() * channels_at_once() * conv.taps();
  }

  /// The sums, the rows of the input that the filters have reached and not yet left, and the
  /// weights of two taps. Compilers take up to as many again, to load ahead.
  std::size_t registers(const Convolution& conv) const {
    const images::Window& window = conv.window;
    const std::size_t inputs = std::min(window.stride.height, window.size.height) * rows *
                               ((columns - 1) * window.stride.width + window.size.width);
    const std::size_t values = sums() + inputs * input_run + 2 * filters * channels_at_once();
    return 2 * values * registers_of(conv.type()) + bookkeeping_registers;
  }
};

/// The blocks along one side of an output.
std::size_t blocks_along(std::size_t extent, std::size_t size, std::size_t dilation) {
  return base::ceil_div(extent, size * dilation) * std::min(dilation, extent);
}

/// The longest aligned run, of up to four numbers and 16 bytes, that divides `count` channels.
std::size_t channel_run(const images::Images& images, std::size_t count) {
  std::size_t run = std::gcd(count, std::min<std::size_t>(4, 16 / size_of(images.operand.type)));
  while (run > 1 && !images.has_channel_packs(run)) run /= 2;
  return run;
}

/// How many vectors of so many filters' weights local memory holds.
std::size_t room_for(std::size_t filters, const Convolution& conv) {
  return sliding_local_bytes / (filters * size_of(images::value_type(conv.type())));
}

/// The block of one pixel.
ItemBlock choose_filters(const Convolution& conv, dispatch::Planner& planner) {
  const auto tuned = [&](std::size_t wanted) {
    return planner.tunable("item_filters", wanted, {1, 2, 4, 8});
  };
  if (conv.channels() == 1 && conv.filters() == 1) {
    const bool holds_many_inputs = conv.taps() > 9 || conv.window.stride.width > 1;
    const std::size_t run =
        std::gcd(channel_run(conv.input, conv.groups), tuned(holds_many_inputs ? 2 : 4));
    return {.filters = run, .input_run = run, .is_depthwise = true};
  }
  ItemBlock block{.filters = std::gcd(conv.filters(), tuned(8)),
                  .input_run = channel_run(conv.input, conv.channels())};
  while (block.least_pitch(conv) > room_for(block.filters, conv)) block.filters /= 2;
  return block;
}

/// Neighbouring work-items take neighbouring numbers of the output. So a block starts as a square
/// in NHWC, and as a column in NCHW.
ItemBlock choose_item_block(const Convolution& conv, dispatch::Planner& planner) {
  ItemBlock block = choose_filters(conv, planner);
  if (conv.output.is_channels_last()) {
    block.rows = block.columns = 4;
  } else {
    const bool has_long_rows = conv.output.width() >= 48 && conv.window.stride.width == 1;
    block.rows = conv.output.height() % 7 == 0 ? 7 : 8;
    block.columns = block.is_depthwise && has_long_rows ? 2 : 1;
  }

  const auto shrink_while = [&](const auto& is_too_large) {
    while (block.rows * block.columns > 1 &&
           (is_too_large() || block.products(conv) > most_unrolled_products)) {
      std::size_t& longer = block.rows > block.columns ? block.rows : block.columns;
      longer = base::ceil_div(longer, 2);
    }
  };
  constexpr std::size_t most_registers = 320, items_to_fill_a_unit = 256;
  shrink_while([&] {
    return block.registers(conv) > std::min(most_registers, planner.max_registers) ||
           conv.output.layout().count() / block.sums() <
               planner.limits.compute_units * items_to_fill_a_unit;
  });
  planner.tiling_registers = block.registers(conv);
  block.rows = planner.tunable("item_rows", block.rows, {1, 2, 4, 7, 8});
  block.columns = planner.tunable("item_columns", block.columns, {1, 2, 4, 7});
  shrink_while([] { return false; });  // They may have been tuned for a smaller window.
  return block;
}

/// The largest of the even shares of `count` that are at most `limit`.
std::size_t even_share(std::size_t count, std::size_t limit) {
  return base::ceil_div(count, base::ceil_div(count, limit));
}

}  // namespace

bool can_slide(const Convolution& conv, const geometry::DeviceLimits& limits) {
  const auto& [size, stride, padding, dilation] = conv.window;
  constexpr std::size_t most_dilation = 1024;
  return conv.input.layout().count() > 0 && !conv.has_long_sums() &&
         conv.taps() <= max_sliding_taps && limits.local_memory_bytes >= sliding_local_bytes &&
         std::max(stride.height, stride.width) <= max_sliding_stride &&
         std::max(dilation.height, dilation.width) <= most_dilation &&
         conv.input.layout().strides[3] * conv.input.width() <= images::max_image_extent / 4 &&
         conv.pixels() <= images::max_image_extent / 4 &&
         conv.output.layout().count() <= images::max_image_extent * 16;
}

dispatch::Plan plan_sliding(const Convolution& conv, dispatch::Planner& planner) {
  const ItemBlock block = choose_item_block(conv, planner);
  const auto& [size, stride, padding, dilation] = conv.window;
  const std::size_t down = blocks_along(conv.output.height(), block.rows, dilation.height);
  const std::size_t across = blocks_along(conv.output.width(), block.columns, dilation.width);
  const std::size_t blocks = conv.output.count() * down * across;
  const std::size_t sets = conv.weights.count() / block.filters;

  // In NHWC a group's sets span a line of the cache. In NCHW a warp has a set to itself.
  const std::size_t items = std::min<std::size_t>(128, images::image_group_items(planner.limits));
  const std::size_t room = room_for(block.filters, conv);
  const bool is_nhwc = conv.output.is_channels_last();
  const std::size_t line_sets =
      conv.taps() <= 9 && block.filters * size_of(conv.type()) <= 4 ? 32 : 16;
  const std::size_t wanted_sets =
      is_nhwc ? line_sets : std::bit_floor(std::max<std::size_t>(items / blocks, 1));
  const std::size_t most_sets =
      std::min({planner.tunable("sets", wanted_sets, {1, 2, 4, 8, 16, 32, 64, 128}), items,
                room / block.least_pitch(conv)});
  const std::size_t group_sets = even_share(sets, most_sets);
  const std::size_t group_blocks = items / group_sets;
  const std::size_t chunk =
      block.channels_at_once() *
      even_share(conv.channels() / block.channels_at_once(),
                 (room / group_sets - 1) / (block.channels_at_once() * conv.taps()));
  const std::size_t set_groups = base::ceil_div(sets, group_sets);

  dispatch::Step step = conv.step("sliding.cl");
  step.defines.insert(
      step.defines.end(),
      {{"WINDOW_HEIGHT", size.height},
       {"WINDOW_WIDTH", size.width},
       {"STRIDE_Y", stride.height},
       {"STRIDE_X", stride.width},
       {"ITEM_ROWS", block.rows},
       {"ITEM_COLUMNS", block.columns},
       {"ITEM_FILTERS", block.filters},
       {"INPUT_RUN", block.input_run},
       {"OUTPUT_RUN", channel_run(conv.output, block.filters)},
       {"IS_DEPTHWISE", block.is_depthwise},
       {"HAS_DENSE_ROWS", dilation.width == 1 && conv.input.layout().strides[3] == 1},
       {"GROUP_SIZE", items},
       {"LOCAL_WEIGHTS", room}});
  step.geometry = GridBlock{Grid{set_groups * base::ceil_div(blocks, group_blocks)}, Block{items}};
  using images::divisor;
  step.kernel = kernels::conv_sliding{
      .convolution = conv.parameters(),
      .weights = conv.weights.memory,
      .weights_offset = conv.weights.offset(),
      .filters = conv.weights.record(),
      .sliding = {.group_sets = divisor(group_sets),
                  .group_blocks = divisor(group_blocks),
                  .set_groups = divisor(set_groups),
                  .blocks_across = divisor(across),
                  .blocks_down = divisor(down),
                  .dilation_x = divisor(std::min(dilation.width, conv.output.width())),
                  .dilation_y = divisor(std::min(dilation.height, conv.output.height())),
                  .sets = sets,
                  .blocks = blocks,
                  .neighbours_share_block = is_nhwc,
                  // An odd pitch spreads the sets over the banks.
                  .set_pitch = chunk * conv.taps() | 1},
      .chunk = divisor(chunk)};
  return {{std::move(step)}};
}

}  // namespace weft::ops::conv2d
