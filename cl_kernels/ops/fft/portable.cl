// A pass on a GPU: Stockham's autosort FFT of mixed radix, on a tile of LINES lines of LENGTH
// points.
//
// In each stage the tile's butterflies are dealt out to the GROUP work-items, which compute them in
// registers. The first stage reads global memory and the last writes it. Between stages the points
// pass through local memory, so each can deal as suits it: along the lines, or across them where
// neighbouring lines are neighbours in memory. A stage of radix 1 only changes that.
//
// The host lists the stages in STAGES(each), and the fields of a Pass that shape the code in FROM_*
// and TO_*. A stride of 0 there is one that comes at run time.
#include <weft/common/intel_gpu.cl>
#include <weft/ops/common/folded_grid.cl>
#include <weft/ops/fft/access.cl>
#include <weft/ops/fft/pass.cl>

#include "butterflies.cl"
#include "stages.cl"

// Where point p of a line lies in local memory: at line * pitch + p + p / run * padding.
typedef struct {
  uint pitch, run, padding;
} Exchange;

// Its `span` is the product of the earlier radices. A pitch of 0 stands for global memory.
typedef struct {
  uint radix, span;
  bool deals_across;
  // Whether it ends a convolution's first transform and begins the second, or comes after that.
  bool turns, returns;
  Exchange from, to;
} Stage;

// What all the stages share.
typedef struct {
  global const Number* from;
  global Number* to;
  global const Pair *twiddles, *return_twiddles, *chirp, *spectrum;
  Number sign, re_scale, im_scale;
  ulong from_stride, from_part_stride, to_stride, to_part_stride;
  uint from_count, to_count;
  LINE_NUMBER first_line;
  // Only the last tile may have fewer than LINES.
  uint line_count;
} Tile;

// A work-item's butterfly in one round of a stage.
typedef struct {
  uint line, butterfly;
  bool exists;
} Share;

// Each line has `butterflies`. The first two cases spare the later rounds their divisions.
WEFT_INLINE Share share_of(uint round, uint butterflies, bool deals_across) {
  const uint item = get_local_id(0), period = deals_across ? LINES : butterflies;
  uint slow = item / period, fast = item - slow * period;
  if (GROUP % period == 0) {
    slow += round * (GROUP / period);
  } else if (period % GROUP == 0) {
    slow = round * GROUP / period;
    fast = item + modulo(round * GROUP, period);
  } else {
    slow = (item + round * GROUP) / period;
    fast = item + round * GROUP - slow * period;
  }
  const uint left = LINES * butterflies - round * GROUP;
  const Share share = {deals_across ? fast : slow, deals_across ? slow : fast,
                       left >= GROUP || item < left};
  return share;
}

// With no barrier between them, no load may meet another work-item's store.
WEFT_INLINE Share share_in(const Tile* tile, Stage stage, uint round) {
  Share share = share_of(round, LENGTH / stage.radix, stage.deals_across);
  if (stage.from.pitch == 0 && stage.to.pitch == 0) share.exists &= share.line < tile->line_count;
  return share;
}

// Beyond the last line it gives that again, so that loads need no guard.
WEFT_INLINE Line line_in(const Tile* tile, const Lines* lines, uint line) {
  return line_at(lines, RANK, COLUMN_DIMENSION, tile->first_line + min(line, tile->line_count - 1));
}

// The point `ahead` of `position` in the sequence that starts at `from`. Being a constant, `ahead`
// goes into the instruction.
WEFT_INLINE Complex load_point(const Tile* tile, global const Number* from, uint position,
                               uint ahead) {
  global const Number* at = from + position * tile->from_stride + ahead * tile->from_stride;
  position += ahead;
  if (FROM_PADS && position >= tile->from_count) return complex_of(0, 0);
  Complex z = FROM_FORM == FORM_REAL ? complex_of(*at, 0)
                                     : load_complex(at, tile->from_part_stride, FROM_PAIRED);
  if (FROM_SPAN == 1) z.im *= tile->sign;
  if (FROM_FORM == FORM_HALF_SPECTRUM && position == 0) z = complex_of(z.re / 2, 0);
  if (FROM_FORM == FORM_UNTANGLED) {
    Complex mirror = load_complex(from + (tile->from_count - position) * tile->from_stride,
                                  tile->from_part_stride, FROM_PAIRED);
    mirror.im *= tile->sign;
    if (position == 0) z.im = mirror.im = 0;
    untangle(&z, &mirror, position, FROM_PADS ? tile->from_count : LENGTH * COLUMNS);
  }
  return FROM_CHIRPS ? times(z, from_pair(tile->chirp[position])) : z;
}

WEFT_INLINE void store_point(const Tile* tile, global Number* to, uint position, uint ahead,
                             Complex z) {
  global Number* at = to + position * tile->to_stride + ahead * tile->to_stride;
  position += ahead;
  if (TO_TRUNCATES && position >= tile->to_count) return;
  if (TO_CHIRPS) z = times(conjugate(z), from_pair(tile->chirp[position]));
  if (TO_SPAN == COLUMNS) z = scaled(z, tile->re_scale, tile->im_scale);
  if (TO_FORM == FORM_REAL)
    *at = z.re;
  else
    store_complex(at, tile->to_part_stride, TO_PAIRED, z);
}

// Multiplies point j by root^(first + j * step), with the root of unity of the passes so far. Each
// factor is the product of two that are computed, so errors do not pile up.
WEFT_INLINE void twiddle_between_passes(Complex* points, uint radix, uint first, uint step) {
  Complex low[4];
#pragma unroll
  for (uint j = 0; j < 4; ++j) low[j] = root_of_unity(first + j * step, FROM_SPAN * LENGTH);
#pragma unroll
  for (uint j = 0; j < radix; ++j) {
    const Complex high = root_of_unity(j / 4 * 4 * step, FROM_SPAN * LENGTH);
    points[j] = times(points[j], j < 4 ? low[j] : times(low[j & 3], high));
  }
}

// Likewise from a table, of which this reads only the rows 1, 2, 3, 4, 8, 12 and so on.
WEFT_INLINE void twiddle(Complex* points, uint radix, uint span, global const Pair* column) {
#pragma unroll
  for (uint j = 1; j < radix; ++j) {
    const uint low = j & 3, high = j - low;
    Complex factor = from_pair(column[(high == 0 ? low : high) * span]);
    if (low != 0 && high != 0) factor = times(factor, from_pair(column[low * span]));
    points[j] = times(points[j], factor);
  }
}

WEFT_INLINE uint padded(uint point, Exchange exchange) {
  return point + point / exchange.run * exchange.padding;
}

WEFT_INLINE void read_butterfly(Complex* points, const Tile* tile, const Lines* lines,
                                local const Pair* shared, Stage stage, Share share) {
  const uint apart = LENGTH / stage.radix;
  if (stage.from.pitch != 0) {
    shared += share.line * stage.from.pitch + padded(share.butterfly, stage.from);
#pragma unroll
    for (uint j = 0; j < stage.radix; ++j)
      points[j] = from_pair(shared[j * padded(apart, stage.from)]);
    return;
  }
  const Line line = line_in(tile, lines, share.line);
#pragma unroll
  for (uint j = 0; j < stage.radix; ++j) {
    points[j] = load_point(tile, tile->from + line.from, line.column + share.butterfly * COLUMNS,
                           j * apart * COLUMNS);
  }
}

WEFT_INLINE void compute_butterfly(Complex* points, const Tile* tile, const Lines* lines,
                                   Stage stage, Share share) {
  const uint apart = LENGTH / stage.radix, column = line_in(tile, lines, share.line).column;
  if (FROM_SPAN > 1 && stage.from.pitch == 0) {
    const uint power = modulo(column, FROM_SPAN);
    twiddle_between_passes(points, stage.radix, power * share.butterfly, power * apart);
  }
  if (stage.span > 1) {
    global const Pair* table = stage.returns ? tile->return_twiddles : tile->twiddles;
    twiddle(points, stage.radix, stage.span, table + modulo(share.butterfly, stage.span));
  }
  butterfly(points, stage.radix);
  if (!stage.turns) return;
  global const Pair* spectrum = tile->spectrum + column + share.butterfly * COLUMNS;
#pragma unroll
  for (uint j = 0; j < stage.radix; ++j)
    points[j] = conjugate(times(points[j], from_pair(spectrum[j * apart * COLUMNS])));
  butterfly(points, stage.radix);
}

WEFT_INLINE void write_butterfly(const Complex* points, const Tile* tile, const Lines* lines,
                                 local Pair* shared, Stage stage, Share share) {
  const uint span = stage.turns ? 1 : stage.span;
  if (stage.to.pitch != 0) {
    shared += share.line * stage.to.pitch +
              first_result(share.butterfly, span, stage.to.run + stage.to.padding);
#pragma unroll
    for (uint j = 0; j < stage.radix; ++j) shared[j * span] = to_pair(points[j]);
    return;
  }
  if (share.line >= tile->line_count) return;
  const Line line = line_in(tile, lines, share.line);
  const uint first =
      TO_SPAN == COLUMNS ? line.column : first_result(line.column, TO_SPAN, TO_SPAN * LENGTH);
#pragma unroll
  for (uint j = 0; j < stage.radix; ++j) {
    store_point(tile, tile->to + line.to, first + share.butterfly * TO_SPAN, j * span * TO_SPAN,
                points[j]);
  }
}

WEFT_INLINE void run_stage(const Tile* tile, const Lines* lines, local Pair* shared, Stage stage) {
  const uint rounds = WEFT_CEIL_DIV(LINES * LENGTH / stage.radix, GROUP);
  Complex points[ITEM_POINTS];
#pragma unroll
  for (uint round = 0; round < rounds; ++round) {
    const Share share = share_in(tile, stage, round);
    if (share.exists)
      read_butterfly(points + round * stage.radix, tile, lines, shared, stage, share);
  }
  if (stage.from.pitch != 0 && stage.to.pitch != 0) barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint round = 0; round < rounds; ++round) {
    const Share share = share_in(tile, stage, round);
    if (!share.exists) continue;
    compute_butterfly(points + round * stage.radix, tile, lines, stage, share);
    write_butterfly(points + round * stage.radix, tile, lines, shared, stage, share);
  }
  if (stage.to.pitch == 0) return;
  // In place, what one work-item has loaded another will overwrite.
  if (stage.from.pitch == 0)
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  else
    barrier(CLK_LOCAL_MEM_FENCE);
}

// From the last stage's results in local memory, which have no padding within a line.
WEFT_INLINE void store_untangled(const Tile* tile, const Lines* lines, local const Pair* shared,
                                 Stage last) {
  const uint pairs = (LENGTH + 1) / 2;
#pragma unroll
  for (uint round = 0; round < WEFT_CEIL_DIV(LINES * pairs, GROUP); ++round) {
    const Share share = share_of(round, pairs, TO_ACROSS);
    if (!share.exists || share.line >= tile->line_count) continue;
    const uint k = share.butterfly;
    local const Pair* results = shared + share.line * last.to.pitch;
    global Number* to = tile->to + line_in(tile, lines, share.line).to;
    Complex entry = from_pair(results[k]), mirror = from_pair(results[k == 0 ? 0 : LENGTH - k]);
    untangle(&entry, &mirror, k, LENGTH);
    store_point(tile, to, k, 0, entry);
    store_point(tile, to, LENGTH - k, 0, mirror);
    if (LENGTH % 2 == 0 && k == 0)
      store_point(tile, to, 0, LENGTH / 2, scaled(from_pair(results[LENGTH / 2]), 2, -2));
  }
}

kernel WEFT_MANY_REGISTERS __attribute__((reqd_work_group_size(GROUP, 1, 1))) void transform_tiles(
    PASS_PARAMETERS, global const Pair* return_twiddles, Pass sizes, Lines lines) {
  local Pair shared[LOCAL_POINTS];
  const ulong first_line = (ulong)weft_group_number() * LINES;
#ifdef WEFT_FOLDED_GRID
  if (first_line >= lines.count) return;
#endif
  const Tile tile = {.from = from + from_offset,
                     .to = to + to_offset,
                     .twiddles = twiddles,
                     .return_twiddles = return_twiddles,
                     .chirp = chirp,
                     .spectrum = spectrum,
                     .sign = sign,
                     .re_scale = re_scale,
                     .im_scale = im_scale,
                     .from_stride = FROM_STRIDE != 0 ? FROM_STRIDE : sizes.from.stride,
                     .from_part_stride = sizes.from.part_stride,
                     .to_stride = TO_STRIDE != 0 ? TO_STRIDE : sizes.to.stride,
                     .to_part_stride = sizes.to.part_stride,
                     .from_count = sizes.from.count,
                     .to_count = sizes.to.count,
                     .first_line = (LINE_NUMBER)first_line,
                     .line_count = (uint)min(lines.count - first_line, (ulong)LINES)};
  Stage stage;
#define RUN_STAGE(radix, span, across, turns, returns, from_pitch, from_run, from_padding, \
                  to_pitch, to_run, to_padding)                                            \
  stage = (Stage){radix,                                                                   \
                  span,                                                                    \
                  across,                                                                  \
                  turns,                                                                   \
                  returns,                                                                 \
                  {from_pitch, from_run, from_padding},                                    \
                  {to_pitch, to_run, to_padding}};                                         \
  run_stage(&tile, &lines, shared, stage);
  STAGES(RUN_STAGE)
  if (TO_FORM == FORM_UNTANGLED) store_untangled(&tile, &lines, shared, stage);
}
