// Convolution as a blocked matrix product on a CPU.
//
// A group is one work-item, and owns a block of up to BLOCK_PIXELS x BLOCK_PANELS panels of
// filters, whose sums stay in L2. It walks along k in steps of up to BLOCK_DEPTH:
//
//   strip  the block's patches for one step, gathered once; stays in L2
//   panel  TILE_VECTORS vectors of filters for one step, from pack_filters.cl; stays in L1
//   tile   TILE_PIXELS x one panel of sums; stays in registers for one step
//
// Local memory is ordinary memory here. VECTOR_WIDTH is the number of values in a vector register.

#include <weft/common/work_group.cl>

#include "convolution.cl"

typedef WEFT_VECTOR(TYPE, VECTOR_WIDTH) Vector;
#define STORE_VECTOR(value, to) WEFT_JOIN(vstore, VECTOR_WIDTH)(value, 0, to)

#define PANEL_FILTERS (TILE_VECTORS * VECTOR_WIDTH)
// The vectors of a panel's totals. With LONG_SUMS, their compensations follow them.
#define PANEL_TOTALS (BLOCK_PIXELS * TILE_VECTORS)

// Gathering may write a vector past a row's end. The gap also keeps rows out of each other's sets.
#define STRIP_PITCH (BLOCK_DEPTH + 16)

// Gathers `count` channels of one tap for one pixel. It may spoil up to a vector after them.
WEFT_INLINE void gather_channels(const Convolution* conv, const global Stored* input, Origin origin,
                                 Tap tap, int count, local Value* to) {
  const long first = origin.index + tap.index, stride = conv->input.channel_stride;
  if (!meets_image(conv, origin, tap)) {
    for (int i = 0; i < count; i += VECTOR_WIDTH) STORE_VECTOR((Vector)0, to + i);
  } else if (stride == 1 && first + count + VECTOR_WIDTH <= conv->input.end) {
    for (int i = 0; i < count; i += VECTOR_WIDTH)
      STORE_VECTOR(WEFT_LOAD_VECTOR(TYPE, VECTOR_WIDTH, input + first + i), to + i);
  } else {
#pragma unroll 1
    for (int i = 0; i < count; ++i) to[i] = WEFT_LOAD(TYPE, input + first + i * stride);
  }
}

WEFT_INLINE void gather_strip(const Convolution* conv, const global Stored* input,
                              const local Origin* origins, int pixels, uint first_k, int depth,
                              local Value* strip) {
  for (int done = 0, count; done < depth; done += count) {
    uint k = first_k + done;
    const Tap tap = tap_of(conv, k);
    const uint channel = weft_take_small_digit(&k, conv->channels);
    count = min(depth - done, (int)(conv->channels.value - channel));
    for (int i = 0; i < pixels; ++i)
      gather_channels(conv, input, origins[i], tap, count, strip + i * STRIP_PITCH + done);
  }
}

WEFT_INLINE void multiply_tile(const local Value* patches, const global Vector* panel, int depth,
                               bool is_first, local Vector* totals) {
  Vector sums[TILE_PIXELS][TILE_VECTORS];
#pragma unroll
  for (int i = 0; i < TILE_PIXELS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v) sums[i][v] = 0;
  }
#pragma unroll 2
  for (long k = 0; k < depth; ++k) {
#pragma unroll
    for (int i = 0; i < TILE_PIXELS; ++i) {
#pragma unroll
      for (int v = 0; v < TILE_VECTORS; ++v)
        sums[i][v] += patches[i * STRIP_PITCH + k] * panel[k * TILE_VECTORS + v];
    }
  }
#pragma unroll
  for (int i = 0; i < TILE_PIXELS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v) {
      local Vector* total = totals + i * TILE_VECTORS + v;
#if LONG_SUMS
      if (is_first) total[0] = total[PANEL_TOTALS] = 0;
      WEFT_ADD_COMPENSATED(Vector, total[0], total[PANEL_TOTALS], sums[i][v]);
#else
      *total = is_first ? sums[i][v] : *total + sums[i][v];
#endif
    }
  }
}

// Adds to the totals of one vector of filters, from the block's first on, for all pixels.
WEFT_INLINE void add_residual(const Convolution* conv, const global Stored* residual, Tile block,
                              int pixels, local Vector* totals) {
  const int components = min(conv->filters.value - block.filter, (uint)VECTOR_WIDTH);
  const long stride = conv->residual.channel_stride;
  const uint filter = filter_number(conv, block.group, block.filter);
  for (int i = 0; i < pixels; ++i) {
    const global Stored* from = residual + index_in(conv->residual, conv, block.pixel + i, filter);
    local Vector* total = totals + i * TILE_VECTORS;
    if (stride == 1 && components == VECTOR_WIDTH) {
      *total += WEFT_LOAD_VECTOR(TYPE, VECTOR_WIDTH, from);
    } else {
      for (int component = 0; component < components; ++component)
        ((local Value*)total)[component] += WEFT_LOAD(TYPE, from + component * stride);
    }
  }
}

// Finishes and stores the results of one vector of filters, for all pixels of a part.
WEFT_INLINE void store_filters(const Convolution* conv, const global Stored* bias,
                               const Epilogue* epilogue, Tile part, const local Vector* totals,
                               const local long* targets, int pixels, global Stored* output) {
  const uint group = part.group, filter = part.filter;
  const int components = min(conv->filters.value - filter, (uint)VECTOR_WIDTH);
  const long stride = conv->output.channel_stride;
  const bool is_whole = stride == 1 && components == VECTOR_WIDTH;
  Value biases[VECTOR_WIDTH];
  for (int component = 0; component < VECTOR_WIDTH; ++component)
    biases[component] = bias_of(conv, bias, group, filter + component);
  output += (group * conv->filters.value + filter) * stride;

  Stored results[BLOCK_PIXELS][VECTOR_WIDTH];
  for (int i = 0; i < pixels; ++i) {
    const Vector sums = totals[i * TILE_VECTORS] + WEFT_JOIN(vload, VECTOR_WIDTH)(0, biases);
    Vector values = ACTIVATE(sums);
#if HAS_EPILOGUE
    values =
        apply_epilogue(epilogue, values, 0,
                       coordinates_of(conv, part.pixel + i, filter_number(conv, group, filter)),
                       NEXT_FILTER, components);
#endif
    const WEFT_JOIN(WEFT_STORED(TYPE), VECTOR_WIDTH) stored =
        WEFT_NARROW(TYPE, VECTOR_WIDTH, values);
    if (is_whole) {
      STORE_VECTOR(stored, output + targets[i]);
    } else {
      STORE_VECTOR(stored, results[i]);
    }
  }
  for (int component = 0; component < components && !is_whole; ++component) {
#pragma unroll 4
    for (int i = 0; i < pixels; ++i)
      output[targets[i] + component * stride] = results[i][component];
  }
}

// `block_pixels` is a multiple of TILE_PIXELS, and `group_panels` the panels in a group of filters.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void conv_cpu(
    CONVOLUTION_PARAMETERS, const global Vector* restrict weights, TileGrid grid, uint block_pixels,
    uint block_panels, uint block_depth, uint group_panels) {
  WEFT_ONE_WIDE();
  local Vector totals[BLOCK_PANELS][(1 + LONG_SUMS) * PANEL_TOTALS];
  local Vector strip[BLOCK_PIXELS * STRIP_PITCH / VECTOR_WIDTH];
  local Origin origins[BLOCK_PIXELS];
  local long targets[BLOCK_PIXELS];

  START_CONVOLUTION();
  const Tile block = tile_at(grid, get_group_id(0), block_pixels, block_panels * PANEL_FILTERS);
  const uint first_panel = block.filter / PANEL_FILTERS;
  const int panels = min(block_panels, group_panels - first_panel);
  const int pixels = min(block_pixels, (uint)conv.pixels - block.pixel);
  const long panel_size = (long)conv.depth * TILE_VECTORS;
  weights += ((long)block.group * group_panels + first_panel) * panel_size;

  for (uint i = 0; i < block_pixels; ++i) {
    origins[i] = origin_of(&conv, block.group, block.pixel + i);
    targets[i] = index_in(conv.output, &conv, block.pixel + i, 0);
  }

  for (uint k = 0; k < conv.depth; k += block_depth) {
    const int depth = min(block_depth, conv.depth - k);
    gather_strip(&conv, input, origins, block_pixels, k, depth, (local Value*)strip);
    for (int panel = 0; panel < panels; ++panel) {
      for (int i = 0; i < pixels; i += TILE_PIXELS) {
        multiply_tile((const local Value*)strip + i * STRIP_PITCH,
                      weights + panel * panel_size + (long)k * TILE_VECTORS, depth, k == 0,
                      totals[panel] + i * TILE_VECTORS);
      }
    }
  }

  for (int v = 0; v < panels * TILE_VECTORS && block.filter + v * VECTOR_WIDTH < conv.filters.value;
       ++v) {
    const Tile part = {block.pixel, block.filter + v * VECTOR_WIDTH, block.group};
    local Vector* own = totals[v / TILE_VECTORS] + v % TILE_VECTORS;
    if (HAS_RESIDUAL) add_residual(&conv, residual, part, pixels, own);
    store_filters(&conv, bias, &epilogue, part, own, targets, pixels, output);
  }
}
