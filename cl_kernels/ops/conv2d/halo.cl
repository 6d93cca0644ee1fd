// Convolution on Hopper for layers that keep an image's size or halve it. A pixel comes from global
// memory once for all the taps that meet it, where hopper.cl fetches it again for each.
//
// With a stride of 2, the input's even and odd rows and columns make four phases, each as large as
// the output; with 1 there is one. Within a phase, a tap is a shift. A halo is the whole rows of
// one phase that a tile's taps reach, for 64 channels.
//
// There is one group for each compute unit, and it takes one tile after another.
//  - Its last two warps have the copy engine keep two rings full: of halos, and of taps' weights.
//  - Each other warp owns a strip of 16 pixels x TILE_FILTERS (strip.cl). Its lanes point at their
//    shifted pixels in the halo, or at zeros, and so gather the patches into registers.

#define WARP_FILTERS TILE_FILTERS

#define WEFT_MATRIX_UNIT ampere  // Its accumulators are laid out as wgmma's are.

#include <weft/ptx/tensor_copy.cl>
#include <weft/ptx/wgmma.cl>

#include "bundles.cl"

#define CONSUMER_WARPS (TILE_PIXELS / 16)
#define CHANNELS 64
#define ROW_BYTES 128
#define WEIGHTS_BYTES (TILE_FILTERS * ROW_BYTES)

// Local memory: a row of zeros, the maps' drafts, the rings' barriers, the strips, and the rings.
#define DRAFTS_START ROW_BYTES
#define BARRIERS_START (DRAFTS_START + 2 * PTX_MAP_BYTES)
#define STRIPS_START 1024

typedef struct {
  PtxPipeline at;
  uint start, stage_bytes;
} Ring;

WEFT_INLINE uint stage_of(Ring ring) {
  return ring.start + ring.at.stage * ring.stage_bytes;
}

// One halo of a tile: its first channel, and the first of the taps that read it. The others follow
// a stride apart.
typedef struct {
  uint channel, row, column;
} Part;

// Goes on to the tile's next part, and says whether there is one.
WEFT_INLINE bool next_part(const Convolution* conv, Part* part) {
  if (++part->column < min(conv->window.stride_x, conv->window.width)) return true;
  part->column = 0;
  if (++part->row < min(conv->window.stride_y, conv->window.height)) return true;
  part->row = 0;
  part->channel += CHANNELS;
  return part->channel < conv->channels.value;
}

// The same for the taps of a part.
WEFT_INLINE bool next_tap(WeftWindow window, Part part, Part* tap) {
  tap->column += window.stride_x;
  if (tap->column < window.width) return true;
  tap->column = part.column;
  tap->row += window.stride_y;
  return tap->row < window.height;
}

// A tap's distance in the input from the pixel under the output's: a phase plus strides of a shift.
WEFT_INLINE int2 distance_of(WeftWindow window, Part tap) {
  return (int2)(tap.column * window.dilation_x - window.padding_x,
                tap.row * window.dilation_y - window.padding_y);
}

WEFT_INLINE int2 shift_of(WeftWindow window, Part tap) {
  return distance_of(window, tap) >> (int2)(window.stride_x - 1, window.stride_y - 1);
}

// Among the rows of all the output's images.
WEFT_INLINE uint first_row(const Convolution* conv, Tile tile) {
  weft_take_small_digit(&tile.pixel, conv->output_width);
  return tile.pixel;
}

WEFT_INLINE void load_halos(const Convolution* conv, Tile tile, Ring* ring, uint bytes,
                            const global void* map) {
  Part part = {0};
  do {
    const int2 distance = distance_of(conv->window, part);
    const uint full = ptx_begin_filling(ring->at, bytes);
    ptx_load_box_4d(stage_of(*ring), full, map, part.channel,
                    distance.x & (conv->window.stride_x - 1),
                    first_row(conv, tile) * conv->window.stride_y + distance.y, tile.group);
    ptx_advance(&ring->at);
  } while (next_part(conv, &part));
}

WEFT_INLINE void load_weights(const Convolution* conv, Tile tile, Ring* ring,
                              const global void* map) {
  Part part = {0};
  do {
    Part tap = part;
    do {
      const uint full = ptx_begin_filling(ring->at, WEIGHTS_BYTES);
      ptx_load_box_3d(stage_of(*ring), full, map, tap.channel,
                      filter_number(conv, tile.group, tile.filter),
                      tap.row * conv->window.width + tap.column);
      ptx_advance(&ring->at);
    } while (next_tap(conv->window, part, &tap));
  } while (next_part(conv, &part));
}

// The pixel whose address a lane gives, and where its half row is in a halo before any shift.
typedef struct {
  uint y, x, byte;
} Seat;

// The address of a seat's pixel for a tap that is `rows_down` further on than the part's first.
WEFT_INLINE uint patch_address(const Convolution* conv, Seat seat, int2 shift, uint rows_down,
                               uint halo, uint zeros) {
  const uint moved = seat.byte + (rows_down * conv->output.width + shift.x) * ROW_BYTES;
  const uint byte = ptx_swizzle(moved, ROW_BYTES);
  // The zeros are read from the same banks as the pixel would be.
  return weft_is_inside(conv->output, seat.y + shift.y, seat.x + shift.x)
             ? halo + byte
             : zeros + byte % ROW_BYTES;
}

// Starts the products of half a tap's channels, from that byte of the rows on, and waits for those
// of the half before. So one half runs while the other's registers are loaded.
WEFT_INLINE void multiply_half(float sums[FILTER_SUMS], uint address, uint weights,
                               uint first_byte) {
  const ulong filters = ptx_move_in_tile(ptx_describe_tile(weights, ROW_BYTES, 0), first_byte);
  uint first[4], second[4];
  ptx_load_blocks(first, address ^ first_byte);
  ptx_load_blocks(second, address ^ (first_byte + 32));
  PTX_BEGIN_PRODUCTS(sums, TILE_FILTERS);
  PTX_WGMMA_FROM_REGISTERS(TYPE, TILE_FILTERS, sums, first, filters, PTX_K_MAJOR, true);
  PTX_WGMMA_FROM_REGISTERS(TYPE, TILE_FILTERS, sums, second, ptx_move_in_tile(filters, 32),
                           PTX_K_MAJOR, true);
  ptx_commit_products();
  PTX_AWAIT_PRODUCTS_EXCEPT(1);
}

WEFT_INLINE void compute_tile(const Convolution* conv, Tile tile, uint warp, Ring* halos,
                              Ring* weights, uint memory, const Terms* terms,
                              const Epilogue* epilogue, global Stored* output) {
  const Tile strip = {tile.pixel + 16 * warp, tile.filter, tile.group};
  float sums[FILTER_SUMS];
  start_strip(sums, conv, terms->bias, terms->residual, strip);
  const uint number = strip.pixel + weft_matrix_lane() % 16;
  const Pixel pixel = pixel_of(conv, number);
  const uint place = number - first_row(conv, tile) * conv->output.width;
  const Seat seat = {pixel.y, pixel.x, place * ROW_BYTES + weft_matrix_lane() / 16 * 16};

  const bool releases = weft_matrix_lane() == 0;
  PtxPipeline previous = weights->at;
  bool has_previous = false;
  Part part = {0};
  do {
    ptx_await_full(halos->at);
    Part tap = part;
    do {
      const int2 shift = shift_of(conv->window, tap);
      const uint rows_down = shift.y - shift_of(conv->window, part).y;
      const uint address = patch_address(conv, seat, shift, rows_down, stage_of(*halos), memory);
      ptx_await_full(weights->at);
      multiply_half(sums, address, stage_of(*weights), 0);
      if (releases && has_previous) ptx_release(previous);
      multiply_half(sums, address, stage_of(*weights), ROW_BYTES / 2);
      previous = weights->at;
      has_previous = true;
      ptx_advance(&weights->at);
    } while (next_tap(conv->window, part, &tap));
    if (releases) ptx_release(halos->at);
    ptx_advance(&halos->at);
  } while (next_part(conv, &part));
  PTX_AWAIT_PRODUCTS_EXCEPT(0);
  if (releases) ptx_release(previous);

  PTX_PIN(sums, FILTER_SUMS);
  mend_leaks(sums, conv, terms, strip);
  store_strip(sums, conv, epilogue, output, strip,
              PTX_SHARED_POINTER(uchar, memory + STRIPS_START + warp * STRIP_BYTES));
}

// The input's dimensions are its channels, its columns, the rows of all images, and the groups.
WEFT_INLINE PtxTensor input_tensor(const Convolution* conv, const global Stored* input, uint images,
                                   uint groups, uint halo_rows) {
  const WeftImages from = conv->input;
  const PtxTensor tensor = {
      .first = input,
      .element_bytes = 2,
      .rank = 4,
      .sizes = {conv->channels.value, from.width, images * from.height, groups},
      .strides = {0, 2 * from.column_stride, 2 * from.row_stride, 2 * conv->channels.value},
      .box = {CHANNELS, from.width, halo_rows * conv->window.stride_y, 1},
      .swizzle_bytes = ROW_BYTES,
      .steps = {1, conv->window.stride_x, conv->window.stride_y, 1}};
  return tensor;
}

WEFT_INLINE PtxTensor weights_tensor(const Convolution* conv, const global Stored* first,
                                     ulong filter_stride, uint groups) {
  const PtxTensor tensor = {.first = first,
                            .element_bytes = 2,
                            .rank = 3,
                            .sizes = {conv->channels.value, groups * conv->filters.value,
                                      conv->window.height * conv->window.width},
                            .strides = {0, 2 * filter_stride, 2 * conv->channels.value},
                            .box = {CHANNELS, TILE_FILTERS, 1},
                            .swizzle_bytes = ROW_BYTES};
  return tensor;
}

kernel __attribute__((reqd_work_group_size((CONSUMER_WARPS + 2) * PTX_WARP, 1, 1))) void conv_halo(
    TENSOR_PARAMETERS, uint tiles, uint images, uint halo_rows, uint halo_stages,
    uint weights_stages, global uchar* maps) {
  PTX_GROUPS_PER_UNIT(1);
  PTX_LARGE_LOCAL_MEMORY(memory, LOCAL_BYTES);
  START_CONVOLUTION();
  const uint halo_bytes = halo_rows * conv.output.width * ROW_BYTES;
  Ring weights_ring = {ptx_pipeline(memory + BARRIERS_START, weights_stages), memory + RINGS_START,
                       WEIGHTS_BYTES};
  Ring halo_ring = {
      ptx_pipeline(weights_ring.at.barriers + PTX_PIPELINE_BYTES(weights_stages), halo_stages),
      weights_ring.start + weights_stages * WEIGHTS_BYTES, (halo_bytes + 1023) & -1024};

  const uint warp = ptx_warp_index();
  const uint producer = warp - CONSUMER_WARPS;
  global uchar* map = maps + producer * PTX_MAP_BYTES;
  if (producer == 0) {
    const PtxTensor tensor = input_tensor(&conv, input, images, conv.groups, halo_rows);
    ptx_make_map(map, memory + DRAFTS_START, &tensor);
  } else if (producer == 1) {
    const PtxTensor tensor =
        weights_tensor(&conv, weights + weights_offset, filter_stride, conv.groups);
    ptx_make_map(map, memory + DRAFTS_START + PTX_MAP_BYTES, &tensor);
  } else if (warp == 0) {
    PTX_SHARED_POINTER(uint, memory)[weft_matrix_lane()] = 0;
  } else if (warp == 1 && ptx_elect()) {
    ptx_init_pipeline(weights_ring.at, 1, CONSUMER_WARPS);
    ptx_init_pipeline(halo_ring.at, 1, CONSUMER_WARPS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp < CONSUMER_WARPS) {
    const Terms terms = TERMS;
    for (uint number = get_group_id(0); number < tiles; number += get_num_groups(0)) {
      compute_tile(&conv, tile_at(grid, number, TILE_PIXELS, TILE_FILTERS), warp, &halo_ring,
                   &weights_ring, memory, &terms, &epilogue, output);
    }
  } else if (ptx_elect()) {
    ptx_acquire_map(map);
    for (uint number = get_group_id(0); number < tiles; number += get_num_groups(0)) {
      const Tile tile = tile_at(grid, number, TILE_PIXELS, TILE_FILTERS);
      if (producer == 0) {
        load_halos(&conv, tile, &halo_ring, halo_bytes, map);
      } else {
        load_weights(&conv, tile, &weights_ring, map);
      }
    }
  }
}
