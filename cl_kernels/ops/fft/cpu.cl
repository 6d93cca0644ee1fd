// A pass on a CPU: Stockham's autosort FFT of mixed radix, on LANES lines at once with a line in
// each lane of the vectors. A work-item takes `share` such tiles in turn, and each goes back and
// forth between two arrays that stay in the cache.
//
// Only the type is compiled in, so one build serves every length and layout.
#include <weft/common/work_group.cl>
#include <weft/ops/fft/cpu_tile.cl>
#include <weft/ops/fft/pass.cl>

#include "butterflies.cl"

#define LARGEST_RADIX 13

WEFT_INLINE void run_stage(local const Complex* from, local Complex* to, uint radix, uint span,
                           uint length, global const Pair* twiddles) {
  const size_t apart = length / radix;
  for (local const Complex* end = from + apart; from < end; to += (radix - 1) * span) {
    for (size_t k = 0; k < span; ++k, ++from, ++to) {
      Complex points[LARGEST_RADIX];
#pragma unroll
      for (uint j = 0; j < radix; ++j) points[j] = from[j * apart];
      if (k > 0) {
#pragma unroll
        for (uint j = 1; j < radix; ++j)
          points[j] = times(points[j], from_pair(twiddles[j * span + k]));
      }
      butterfly(points, radix);
#pragma unroll
      for (uint j = 0; j < radix; ++j) to[j * span] = points[j];
    }
  }
}

// The two arrays.
typedef struct {
  local Complex *points, *spare;
} Tiles;

// `radices` has four bits for each stage, the first lowest.
__attribute__((noinline)) static void transform(Tiles* tiles, uint length, ulong radices,
                                                global const Pair* twiddles) {
  for (uint span = 1; span < length; span *= radices & 15, radices >>= 4) {
    local Complex *from = tiles->points, *to = tiles->spare;
#define STAGE_CASE(radix) \
  case radix: run_stage(from, to, radix, span, length, twiddles); break;
    switch (radices & 15) { RADICES(STAGE_CASE) }
    tiles->points = to, tiles->spare = from;
  }
}

// The lines of a tile. Beyond the last line, the lanes repeat it.
typedef struct {
  long from[LANES], to[LANES];
  uint columns[LANES], to_positions[LANES];
} Lanes;

static void find_lanes(Lanes* lanes, const Lines* lines, const Pass* pass, ulong first) {
  Line line;
  // Along the fastest dimension, each line is a step from the one before.
  for (uint lane = 0, steps = 0; lane < LANES; ++lane) {
    if (steps > 0 && lines->column_dimension == 0) {
      --steps, ++line.column;
    } else if (steps > 0) {
      --steps, line.from += lines->from_strides[0], line.to += lines->to_strides[0];
    } else if (first + lane < lines->count) {
      line = line_at(lines, lines->rank, lines->column_dimension, first + lane);
      steps = min(lines->sizes[0] - 1 - (first + lane) % lines->sizes[0], (ulong)LANES);
    }
    lanes->from[lane] = line.from, lanes->to[lane] = line.to, lanes->columns[lane] = line.column;
    lanes->to_positions[lane] =
        pass->to.span == pass->columns
            ? line.column
            : first_result(line.column, pass->to.span, pass->to.span * pass->length);
  }
}

// For lines at these positions and every `apart` after, in sequences that start at `starts`.
// Without those the sequences are all one table of Pairs.
__attribute__((noinline)) static void find_places(Places* places, const End* end,
                                                  const long* starts, const uint* positions,
                                                  uint apart) {
  const long stride = starts != 0 ? end->stride : 2;
  const uint whole = end->count / apart, rest = end->count - whole * apart;
  for (uint lane = 0; lane < LANES; ++lane) {
    places->first[lane] = (starts != 0 ? starts[lane] : 0) + positions[lane] * stride;
    places->points[lane] = whole + (positions[lane] < rest);
  }
  places->step = apart * stride;
  places->part_stride = starts != 0 ? end->part_stride : 1;
  places->is_real = starts != 0 && end->form == FORM_REAL;
}

// Multiplies each point by the table's entry at its position. The signs conjugate the point before
// that, or the product.
__attribute__((noinline)) static void multiply(const Tiles* tiles, uint length,
                                               global const Pair* table, const End* end,
                                               const uint* positions, uint apart,
                                               Number sign_before, Number sign_after) {
  Places places;
  find_places(&places, end, 0, positions, apart);
  read_tile(tiles->spare, 1, length, (global const Number*)table, &places);
  local Complex *points = tiles->points, *factors = tiles->spare;
  for (uint j = 0; j < length; ++j)
    points[j] = scaled(times(scaled(points[j], 1, sign_before), factors[j]), 1, sign_after);
}

__attribute__((noinline)) static void fill_roots(local Complex* roots, uint count,
                                                 const Whole* step, uint n) {
  for (uint j = 0; j < count; ++j) roots[j] = root_of_unity(j * *step, n);
}

// Each factor is the product of two that are computed, so errors do not pile up.
static void twiddle_between_passes(const Tiles* tiles, const Pass* pass, const Lanes* lanes) {
  const uint length = pass->length, n = pass->from.span * length, run = length < 32 ? 1 : 16;
  const Whole power = WEFT_JOIN(vload, LANES)(0, lanes->columns) % pass->from.span;
  const Whole leap = run * power;
  local Complex *points = tiles->points, *low = tiles->spare, *high = low + run;
  fill_roots(low, run, &power, n);
  fill_roots(high, WEFT_CEIL_DIV(length, run), &leap, n);
  for (uint first = 0; first < length; first += run, ++high) {
    for (uint j = 0; j < min(run, length - first); ++j)
      points[first + j] = times(points[first + j], times(low[j], *high));
  }
}

__attribute__((noinline)) static void untangle_at(local Complex* entry, local Complex* mirror,
                                                  const Whole* k, uint n) {
  Complex first = *entry, second = *mirror;
  untangle(&first, &second, *k, n);
  *entry = first, *mirror = second;
}

// Untangles points that were read from half a spectrum with their mirror images, which lie
// backwards along lines of their own.
static void untangle_input(const Tiles* tiles, const Pass* pass, const Lanes* lanes,
                           global const Number* from, Places* places, Number sign) {
  const uint n = pass->from.count, length = min(pass->length, WEFT_CEIL_DIV(n, pass->columns));
  const Whole columns = WEFT_JOIN(vload, LANES)(0, lanes->columns);
  const bool is_backwards = common_points(places) >= length;
  for (uint lane = 0; lane < LANES; ++lane) {
    places->first[lane] = lanes->from[lane] + ((long)n - lanes->columns[lane]) * pass->from.stride -
                          (is_backwards ? (length - 1) * places->step : 0);
  }
  if (!is_backwards) places->step = -places->step;
  read_tile(tiles->spare + (is_backwards ? length - 1 : 0), is_backwards ? -1 : 1, length, from,
            places);
  tiles->points[0].im = TO_CONDITION(columns == 0u) ? 0 : tiles->points[0].im;
  tiles->spare[0].im = TO_CONDITION(columns == 0u) ? 0 : tiles->spare[0].im;
  for (uint j = 0; j < length; ++j) {
    const Whole k = columns + j * pass->columns;
    tiles->spare[j].im *= sign;
    untangle_at(tiles->points + j, tiles->spare + j, &k, n);
  }
}

static void load(const Tiles* tiles, const Pass* pass, const Lanes* lanes,
                 global const Number* from, Number sign) {
  local Complex* points = tiles->points;
  Places places;
  find_places(&places, &pass->from, lanes->from, lanes->columns, pass->columns);
  read_tile(points, 1, pass->length, from, &places);
  if (sign < 0) {
    for (uint j = 0; j < pass->length; ++j) points[j].im = -points[j].im;
  }
  if (pass->from.form == FORM_UNTANGLED) untangle_input(tiles, pass, lanes, from, &places, sign);
  if (pass->from.form == FORM_HALF_SPECTRUM) {
    const Whole columns = WEFT_JOIN(vload, LANES)(0, lanes->columns);
    points[0] = complex_of(TO_CONDITION(columns == 0u) ? points[0].re / 2 : points[0].re,
                           TO_CONDITION(columns == 0u) ? 0 : points[0].im);
  }
}

static void store(const Tiles* tiles, const Pass* pass, const Lanes* lanes, global Number* to,
                  Number re_scale, Number im_scale) {
  uint length = pass->length;
  End end = pass->to;
  if (end.form == FORM_UNTANGLED) {
    tiles->points[length] = tiles->points[0];
    for (uint j = 0; 2 * j <= length; ++j) {
      const Whole k = j;
      untangle_at(tiles->points + j, tiles->points + length - j, &k, length);
    }
    end.count = ++length;
  }
  Places places;
  find_places(&places, &end, lanes->to, lanes->to_positions, end.span);
  if (end.span != pass->columns) {
    for (uint lane = 0; lane < LANES; ++lane) places.points[lane] = length;
  }
  write_tile(tiles->points, length, to, &places, re_scale, im_scale);
}

// `room` holds two arrays of one point more than a line.
kernel void transform_lanes(PASS_PARAMETERS, Pass sizes, Lines lines, ulong radices, uint share,
                            local Real* room) {
  WEFT_ONE_WIDE();
  const uint length = sizes.length;
  Tiles tiles = {(local Complex*)room, (local Complex*)room + length + 1};
  const ulong end = min((ulong)(get_group_id(0) + 1) * share * LANES, lines.count);
  for (ulong first = (ulong)get_group_id(0) * share * LANES; first < end; first += LANES) {
    Lanes lanes;
    find_lanes(&lanes, &lines, &sizes, first);
    load(&tiles, &sizes, &lanes, from + from_offset, sign);
    if (sizes.from.chirps)
      multiply(&tiles, length, chirp, &sizes.from, lanes.columns, sizes.columns, 1, 1);
    if (sizes.from.span > 1) twiddle_between_passes(&tiles, &sizes, &lanes);
    transform(&tiles, length, radices, twiddles);
    if (spectrum != 0) {
      const End whole = {.count = length * sizes.columns};
      multiply(&tiles, length, spectrum, &whole, lanes.columns, sizes.columns, 1, -1);
      transform(&tiles, length, radices, twiddles);
    }
    if (sizes.to.chirps)
      multiply(&tiles, length, chirp, &sizes.to, lanes.columns, sizes.columns, -1, 1);
    store(&tiles, &sizes, &lanes, to + to_offset, re_scale, im_scale);
  }
}
