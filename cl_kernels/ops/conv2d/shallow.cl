// Convolution in f16 or bf16 on any matrix unit, for filters of so few numbers that a group can
// keep them all in local memory, such as those that read an image's three colours.
//
// It is an implicit GEMM whose patches go straight from the input to the lanes' fragments, a number
// at a time. So the input may have any layout, and k has no padding between taps. A group takes one
// tile of pixels after another, and each of its WARPS has STRIPS strips of them (strip.cl).
//
// k follows the order of a filter's memory, which is one run. The dilation is 1. DEPTH is the
// filters' depth, rounded up to 16.

#define WARP_FILTERS TILE_FILTERS

#include "strip.cl"

#define GROUP_SIZE (WARPS * WEFT_MATRIX_LANES)
#define STRIPS (TILE_PIXELS / WARPS / 16)
#define FILTER_PITCH (DEPTH + 8)  // The extra pack spreads the filters over the banks.

// Padding is found with masks, which have a bit for each of a window's rows and, in their upper
// half, for each of its columns. A tap has its own two, and a patch those outside the image.
#define MOST_LINES 15
#define PAST_DEPTH (1u << 31)

WEFT_INLINE uint lines_outside(int start, int extent) {
  const uint before_end = (1u << clamp(extent - start, 0, MOST_LINES)) - 1;
  return ~(before_end & ~0u << clamp(-start, 0, MOST_LINES)) & 0xffff;
}

// Its distance from the patch's corner, and its mask.
WEFT_INLINE uint2 masked_tap(const Convolution* conv, uint k, WeftDivisor filter_height,
                             bool has_channels_last) {
  uint rest = k, channel = 0;
  if (has_channels_last) channel = weft_take_small_digit(&rest, conv->channels);
  const uint x = weft_take_small_digit(&rest, conv->filter_width);
  const uint y = weft_take_small_digit(&rest, filter_height);
  return (uint2)((uint)weft_index(conv->input, 0, channel + rest, y, x),
                 k < conv->depth ? 1u << y | 0x10000u << x : PAST_DEPTH);
}

typedef struct {
  const global Stored* corner;
  uint outside;
} Patch;

WEFT_INLINE Patch patch_of(const Convolution* conv, const global Stored* input, uint group,
                           uint pixel) {
  const Origin origin = origin_of(conv, group, pixel);
  const Patch patch = {input + origin.index, lines_outside(origin.y, conv->input.height) |
                                                 lines_outside(origin.x, conv->input.width) << 16};
  return patch;
}

WEFT_INLINE ushort gather_number(Patch patch, uint2 tap) {
  return (patch.outside & tap.y) == 0 ? patch.corner[tap.x] : 0;
}

// `taps` are the next 16, in pairs.
WEFT_INLINE WeftMatrixA gather_fragment(const Patch patches[WEFT_LANE_ROWS],
                                        const local uint4* taps) {
  taps += weft_a_place(weft_matrix_lane(), 0).column / 2;
  WeftMatrixA fragment;
  WEFT_EACH(word, WEFT_A_WORDS) {
    const WeftCell place = weft_a_place(0, 2 * word);
    const Patch patch = patches[place.row * WEFT_LANE_ROWS / 16];
    const uint4 pair = taps[place.column / 2];
    fragment.words[word] =
        as_uint((ushort2)(gather_number(patch, pair.lo), gather_number(patch, pair.hi)));
  }
  return fragment;
}

kernel WEFT_MATRIX_KERNEL(WARPS) void conv_shallow(TENSOR_PARAMETERS, WeftDivisor filter_height,
                                                   uint has_channels_last) {
  local ushort filters[TILE_FILTERS * FILTER_PITCH] __attribute__((aligned(16)));
  local uint4 taps[DEPTH / 2], strips[JOINS_PAIRS ? WARPS * STRIP_BYTES / 16 : 1];
  local float biases[TILE_FILTERS];
  START_CONVOLUTION();
  Tile tile = tile_at(grid, get_group_id(0), TILE_PIXELS, TILE_FILTERS);

  for (uint k = get_local_id(0); k < DEPTH; k += GROUP_SIZE)
    ((local uint2*)taps)[k] = masked_tap(&conv, k, filter_height, has_channels_last);
  for (uint i = get_local_id(0); i < TILE_FILTERS; i += GROUP_SIZE)
    biases[i] = bias_of(&conv, bias, tile.group, tile.filter + i);
  weights += weights_offset;
#pragma unroll 16
  for (uint turn = 0; turn < TILE_FILTERS * DEPTH / GROUP_SIZE; ++turn) {
    const uint number = turn * GROUP_SIZE + get_local_id(0);
    const uint row = number / DEPTH, k = number - row * DEPTH;
    const uint filter = filter_number(&conv, tile.group, tile.filter + row);
    filters[row * FILTER_PITCH + k] = k < conv.depth ? weights[filter * filter_stride + k] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  local uchar* own_memory = (local uchar*)strips + weft_matrix_warp() * STRIP_BYTES;
  for (tile.pixel += weft_matrix_warp() * STRIPS * 16; tile.pixel < conv.pixels;
       tile.pixel += grid.down.value * TILE_PIXELS) {
    Patch patches[STRIPS][WEFT_LANE_ROWS];
    WEFT_EACH(i, STRIPS)
    WEFT_EACH(slot, WEFT_LANE_ROWS)
    patches[i][slot] =
        patch_of(&conv, input, tile.group, tile.pixel + 16 * i + weft_slot_row(slot));

    float sums[STRIPS][FILTER_SUMS];
    WEFT_EACH(i, STRIPS) WEFT_EACH(j, FILTER_SUMS) sums[i][j] = biases[weft_c_column(j)];
#pragma unroll 2
    for (uint k = 0; k < DEPTH; k += 16) {
      WeftMatrixA a[STRIPS];
      WEFT_EACH(i, STRIPS) a[i] = gather_fragment(patches[i], taps + k / 2);
      WEFT_EACH(j, TILE_FILTERS / 16) {
        const WeftMatrixB b = WEFT_LOAD_ALIGNED_B(local, filters + 16 * j * FILTER_PITCH + k,
                                                  FILTER_PITCH, WEFT_COLUMN_MAJOR);
        WEFT_EACH(i, STRIPS) WEFT_MMA(TYPE, sums[i] + j * WEFT_C_SIZE, a[i], b);
      }
    }

    WEFT_EACH(i, STRIPS) {
      const Tile strip = {tile.pixel + 16 * i, tile.filter, tile.group};
      add_residual(sums[i], &conv, residual, strip);
      store_strip(sums[i], &conv, &epilogue, output, strip, own_memory);
    }
  }
}
