// A warp's sums on a matrix unit: strips of 16 pixels x WARP_FILTERS.
//
// OUTPUT_HAS_PACKS is true if each pixel's results are whole, aligned packs of 16 bytes, and
// RESIDUAL_HAS_PACKS likewise. OUTPUT_HAS_PIXEL_PAIRS is true if an even pixel's result and the
// next one's are an aligned word, as in NCHW.
#pragma once

#include <weft/common/matrix.cl>

#include "convolution.cl"

#define FILTER_SUMS (WARP_FILTERS / 16 * WEFT_C_SIZE)

// Where a lane's runs are only pairs, half a strip at a time passes through the warp's local
// memory, so that each lane stores a pack. The extra pack spreads the rows over the banks.
#define JOINS_PAIRS (OUTPUT_HAS_PACKS && WEFT_UNIT_IS_NVIDIA)
#define STRIP_PITCH (2 * WARP_FILTERS + 16)
#define STRIP_BYTES (8 * STRIP_PITCH)

// `strip` has the first pixel and the first filter.
WEFT_INLINE void add_bias(float sums[FILTER_SUMS], const Convolution* conv,
                          const global Stored* bias, Tile strip) {
  if (!bias) return;
  WEFT_EACH(i, FILTER_SUMS) {
    sums[i] += bias_of(conv, bias, strip.group, strip.filter + weft_c_column(i));
  }
}

// A run of the residual, with zeros from the `count`th number on.
WEFT_INLINE WeftRunWords load_residual_run(const global Stored* from, long stride, uint count) {
  WeftRunWords run = {(WeftRun)0};
  if (RESIDUAL_HAS_PACKS) {
    if (count > 0) run.whole = *(const global WeftRun*)from;
  } else {
    WEFT_EACH(i, WEFT_MATRIX_RUN) {
      if (i < count) run.words[i / 2] |= (uint)from[i * stride] << 16 * (i % 2);
    }
  }
  return run;
}

WEFT_INLINE void add_residual(float sums[FILTER_SUMS], const Convolution* conv,
                              const global Stored* residual, Tile strip) {
  if (!HAS_RESIDUAL) return;
  const long stride = RESIDUAL_HAS_PACKS ? 1 : conv->residual.channel_stride;
  const uint first_filter = strip.group * conv->filters.value + strip.filter;
  WEFT_EACH(slot, WEFT_LANE_ROWS) {
    const uint pixel = strip.pixel + weft_slot_row(slot);
    const uint filters = pixel < conv->pixels ? sub_sat(conv->filters.value, strip.filter) : 0;
    const global Stored* from = residual + index_in(conv->residual, conv, pixel, first_filter);
    WEFT_EACH(run, FILTER_SUMS / WEFT_MATRIX_RUN) {
      const uint first = run * WEFT_MATRIX_RUN, filter = weft_c_column(first);
      if (weft_c_slot(first) != slot) continue;
      const WeftRunWords loaded =
          load_residual_run(from + filter * stride, stride, sub_sat(filters, filter));
      WEFT_EACH(i, WEFT_MATRIX_RUN) {
        sums[first + i] += WEFT_WIDEN(TYPE, , (ushort)(loaded.words[i / 2] >> 16 * (i % 2)));
      }
    }
  }
}

// The sums start as the bias and the residual, which then load while the first stages do.
WEFT_INLINE void start_strip(float sums[FILTER_SUMS], const Convolution* conv,
                             const global Stored* bias, const global Stored* residual, Tile strip) {
  WEFT_EACH(i, FILTER_SUMS) sums[i] = 0;
  add_bias(sums, conv, bias, strip);
  add_residual(sums, conv, residual, strip);
}

// Stores the first `filters` results of one of the lane's pixels.
WEFT_INLINE void store_pixel(const float results[FILTER_SUMS], uint slot, const Convolution* conv,
                             global Stored* to, uint filters, local uchar* own_memory) {
#if JOINS_PAIRS
  const uint quarter = weft_matrix_lane() % 4;
  local uchar* line = own_memory + weft_matrix_lane() / 4 * STRIP_PITCH;
  WEFT_EACH(j, WARP_FILTERS / 8)
  ((local uint*)line)[4 * j + quarter] = WEFT_ROUND_RUN(TYPE, results + 4 * j + 2 * slot);
  ptx_sync_warp();
  WEFT_EACH(j, WARP_FILTERS / 32) {
    const uint pack = 4 * j + quarter;
    const uint4 eight = ((local uint4*)line)[pack];
    if (8 * pack < filters) ((global uint4*)to)[pack] = eight;
  }
  ptx_sync_warp();
#else
  WEFT_EACH(run, FILTER_SUMS / WEFT_MATRIX_RUN) {
    const uint first = run * WEFT_MATRIX_RUN, filter = weft_c_column(first);
    if (weft_c_slot(first) != slot) continue;
    const WeftRunWords rounded = {WEFT_ROUND_RUN(TYPE, results + first)};
    if (OUTPUT_HAS_PACKS) {
      if (filter < filters) *(global WeftRun*)(to + filter) = rounded.whole;
    } else {
      WEFT_EACH(i, WEFT_MATRIX_RUN) {
        if (filter + i < filters)
          to[(filter + i) * conv->output.channel_stride] = rounded.words[i / 2] >> 16 * (i % 2);
      }
    }
  }
#endif
}

#if OUTPUT_HAS_PIXEL_PAIRS && WEFT_UNIT_IS_NVIDIA
// Lanes with neighbouring pixels trade halves, so that a store fills whole sectors.
WEFT_INLINE void store_pixel_pairs(const float results[FILTER_SUMS], const Convolution* conv,
                                   global Stored* output, uint first_pixel, uint first_filter,
                                   uint filters) {
  const bool is_odd = weft_slot_row(0) % 2 != 0;
  const uint pixel = first_pixel + weft_slot_row(is_odd) - is_odd, own = weft_c_column(0);
  const long stride = conv->output.channel_stride;
  output += index_in(conv->output, conv, pixel, first_filter + own);
  filters = pixel < conv->pixels ? sub_sat(filters, own) : 0;
  WEFT_EACH(j, WARP_FILTERS / 8) {
    const uint upper = WEFT_ROUND_RUN(TYPE, results + 4 * j);
    const uint lower = WEFT_ROUND_RUN(TYPE, results + 4 * j + 2);
    const uint traded = weft_matrix_shuffle_xor(is_odd ? upper : lower, WEFT_ROW_LANES);
    const ushort2 left = as_ushort2(is_odd ? traded : upper);
    const ushort2 right = as_ushort2(is_odd ? lower : traded);
    global Stored* to = output + 8 * j * stride;
    if (8 * j < filters) *(global uint*)to = as_uint((ushort2)(left.x, right.x));
    if (8 * j + 1 < filters) *(global uint*)(to + stride) = as_uint((ushort2)(left.y, right.y));
  }
}
#endif

WEFT_INLINE void store_strip(float sums[FILTER_SUMS], const Convolution* conv,
                             const Epilogue* epilogue, global Stored* output, Tile strip,
                             local uchar* own_memory) {
  const uint filters = sub_sat(conv->filters.value, strip.filter);
  const uint first_filter = strip.group * conv->filters.value + strip.filter;
  WEFT_EACH(slot, WEFT_LANE_ROWS) {
    const uint pixel = strip.pixel + weft_slot_row(slot);
    WEFT_EACH(i, FILTER_SUMS) {
      if (weft_c_slot(i) != slot) continue;
      sums[i] = FINISH_SUM(
          epilogue, ACTIVATE(sums[i]),
          coordinates_of(conv, pixel,
                         filter_number(conv, strip.group, strip.filter + weft_c_column(i))));
    }
#if OUTPUT_HAS_PIXEL_PAIRS && WEFT_UNIT_IS_NVIDIA
    if (slot == 1) store_pixel_pairs(sums, conv, output, strip.pixel, first_filter, filters);
#else
    store_pixel(sums, slot, conv, output + index_in(conv->output, conv, pixel, first_filter),
                pixel < conv->pixels ? filters : 0, own_memory);
#endif
  }
}
