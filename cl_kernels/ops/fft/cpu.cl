// A pass on a CPU: the Cooley-Tukey FFT of mixed radix, by decimation in time and depth first, so
// that most stages stay in the first cache. It runs on LANES lines at once, with a line in each
// lane of the vectors, and a work-item takes `share` such tiles in turn.
//
// Only the type is compiled in, so one build serves every length and layout.
#include <weft/common/work_group.cl>
#include <weft/ops/fft/cpu_tile.cl>
#include <weft/ops/fft/pass.cl>

#include "butterflies.cl"

#define MOST_STAGES 16

// `joinR` joins R transforms of `span` points, which lie `apart`, into one. As a parameter, the
// radix would come too late for PoCL to unroll by it.
#define DEFINE_JOIN(radix)                                                                        \
  WEFT_INLINE void join##radix(local const Complex* from, size_t apart, local Complex* to,        \
                               size_t span, global const Number* twiddles) {                      \
    ROLLED for (size_t k = 0; k < span; ++k) {                                                    \
      Complex points[radix];                                                                      \
      UNROLLED for (uint j = 0; j < radix; ++j) points[j] =                                       \
          complex_of(from[j * apart + k].re, from[j * apart + k].im);                             \
      if (k > 0) {                                                                                \
        UNROLLED for (uint j = 1; j < radix; ++j) {                                               \
          global const Number* factor = twiddles + 2 * (j * span + k);                            \
          points[j] = times(points[j], complex_of((Real)factor[0], (Real)factor[1]));             \
        }                                                                                         \
      }                                                                                           \
      butterfly##radix(points);                                                                   \
      UNROLLED for (uint j = 0; j < radix; ++j) to[j * span + k].re = points[j].re,               \
                                                              to[j * span + k].im = points[j].im; \
    }                                                                                             \
  }

RADICES(DEFINE_JOIN)

// The two arrays.
typedef struct {
  local Complex *points, *spare;
} Tiles;

// The recursion as a loop: a stage joins its parts as soon as they are all there. `radices` has
// four bits for each stage, the first lowest.
static void transform(Tiles* tiles, uint length, ulong radices, global const Pair* twiddles) {
  if (length == 1) return;
  // For each stage: how far apart its parts begin in the input, and how many it has.
  uint steps[MOST_STAGES], parts[MOST_STAGES];
  ROLLED for (uint stage = 0, rest = length; rest > 1; ++stage) steps[stage] = rest /=
      radices >> 4 * stage & 15,
                                                                parts[stage] = 0;

  local Complex *input = tiles->points, *end = tiles->spare;
  for (uint stage = 0, span = 1;;) {
    const uint radix = radices >> 4 * stage & 15;
    if (stage == 0) end += radix;
    local Complex* to = end - span * radix;
    local const Complex* from = stage == 0 ? input : to;
    const size_t apart = stage == 0 ? steps[0] : span;
#define JOIN_CASE(radix) \
  case radix: join##radix(from, apart, to, span, (global const Number*)twiddles); break;
    switch (radix) { RADICES(JOIN_CASE) }
    ++stage, span *= radix;
    if (span == length) break;
    input += steps[stage];
    if (++parts[stage] < (radices >> 4 * stage & 15)) {
      stage = 0, span = 1;
    } else {
      input -= parts[stage] * steps[stage], parts[stage] = 0;
    }
  }
  tiles->spare = tiles->points, tiles->points = end - length;
}

// The lines of a tile. Beyond the last line, the lanes repeat it.
typedef struct {
  long from[LANES], to[LANES];
  uint columns[LANES], to_positions[LANES];
} Lanes;

static void find_lanes(Lanes* lanes, const Lines* lines, const Pass* pass, ulong first) {
  Line line;
  // Along the fastest dimension, each line is a step from the one before.
  ROLLED for (uint lane = 0, steps = 0; lane < LANES; ++lane) {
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

// For lines that start at `positions`, and go on `apart`, in sequences at `starts`.
static void find_places(Places* places, const End* end, const long* starts, const uint* positions,
                        uint apart) {
  const uint whole = end->count / apart, rest = end->count - whole * apart;
  for (uint lane = 0; lane < LANES; ++lane) {
    places->first[lane] = starts[lane] + positions[lane] * end->stride;
    places->points[lane] = whole + (positions[lane] < rest);
  }
  places->step = apart * end->stride;
  places->part_stride = end->part_stride;
  places->is_real = end->form == FORM_REAL;
}

// Turns to the lines of the mirror images, position `count` - p for p. They are read backwards if
// they are whole, since memory is then read forwards.
static bool mirror_places(Places* places, const Pass* pass, const Lanes* lanes) {
  const bool is_backwards = common_points(places) >= pass->length;
  const long back = is_backwards ? (pass->length - 1) * places->step : 0;
  for (uint lane = 0; lane < LANES; ++lane)
    places->first[lane] +=
        (pass->from.count - 2L * lanes->columns[lane]) * pass->from.stride - back;
  if (!is_backwards) places->step = -places->step;
  return is_backwards;
}

// Each factor is the product of two that are computed, so errors do not pile up.
static void twiddle_between_passes(const Tiles* tiles, const Pass* pass, Whole columns) {
  const uint length = pass->length, run = length < 32 ? 1 : length < 256 ? 8 : 32;
  const Whole power = columns - columns / pass->from.span * pass->from.span;
  local Complex *points = tiles->points, *roots = tiles->spare;
  ROLLED for (uint j = 0; j < run + WEFT_CEIL_DIV(length, run); ++j) roots[j] =
      root_of_unity((j < run ? j : (j - run) * run) * power, pass->from.span * length);
  for (uint first = 0, high = run; first < length; first += run, ++high) {
    ROLLED for (uint j = 0; j < min(run, length - first); ++j) points[first + j] =
        times(points[first + j], times(roots[j], roots[high]));
  }
}

// Entry j with mirror j * direction, for `count` of them.
static void untangle_all(local Complex* entries, local Complex* mirrors, int direction, int count,
                         Whole k, uint step, uint n) {
  ROLLED for (int j = 0; j < count; ++j, k += step) {
    Complex entry = entries[j], mirror = mirrors[j * direction];
    untangle(&entry, &mirror, k, n);
    entries[j] = entry, mirrors[j * direction] = mirror;
  }
}

// What a tile may read from memory, in this order. The transforms come before the last two.
enum { INPUT, MIRROR_IMAGES, INPUT_CHIRP, SPECTRUM, OUTPUT_CHIRP, SOURCES };

static bool reads(const Pass* pass, uint source, bool has_spectrum) {
  return source == INPUT || (source == MIRROR_IMAGES && pass->from.form == FORM_UNTANGLED) ||
         (source == INPUT_CHIRP && pass->from.chirps) || (source == SPECTRUM && has_spectrum) ||
         (source == OUTPUT_CHIRP && pass->to.chirps);
}

// The input goes to the points, and anything else to the spare array.
static void read_source(const Tiles* tiles, const Pass* pass, const Lanes* lanes, uint source,
                        global const Number* from, Number sign) {
  const bool is_table = source >= INPUT_CHIRP;
  const long table_starts[LANES] = {0};
  const End table = {.stride = 2,
                     .part_stride = 1,
                     .count = source == INPUT_CHIRP ? pass->from.count
                              : source == SPECTRUM  ? pass->length * pass->columns
                                                    : pass->to.count};
  Places places;
  find_places(&places, is_table ? &table : &pass->from, is_table ? table_starts : lanes->from,
              lanes->columns, pass->columns);
  const bool is_backwards = source == MIRROR_IMAGES && mirror_places(&places, pass, lanes);
  local Complex* tile = source == INPUT ? tiles->points : tiles->spare;
  read_tile(is_backwards ? tile + pass->length - 1 : tile, is_backwards ? -1 : 1, pass->length,
            from, &places, is_table ? 1 : sign);
}

// Brings what has been read to bear on the points.
static void apply_source(const Tiles* tiles, const Pass* pass, Whole columns, uint source) {
  local Complex *points = tiles->points, *spare = tiles->spare;
  if (source == INPUT && pass->from.form == FORM_HALF_SPECTRUM) {
    points->re = TO_CONDITION(columns == 0u) ? points->re / 2 : points->re;
    points->im = TO_CONDITION(columns == 0u) ? 0 : points->im;
  } else if (source == MIRROR_IMAGES) {
    points->im = TO_CONDITION(columns == 0u) ? 0 : points->im;
    spare->im = TO_CONDITION(columns == 0u) ? 0 : spare->im;
    untangle_all(points, spare, 1, pass->length, columns, pass->columns, pass->from.count);
  } else if (source != INPUT) {
    const Number before = source == OUTPUT_CHIRP ? -1 : 1, after = source == SPECTRUM ? -1 : 1;
    ROLLED for (uint j = 0; j < pass->length; ++j) points[j] =
        scaled(times(scaled(points[j], 1, before), spare[j]), 1, after);
  }
}

static void store(const Tiles* tiles, const Pass* pass, const Lanes* lanes, global Number* to,
                  Number re_scale, Number im_scale) {
  local Complex* points = tiles->points;
  uint length = pass->length;
  if (pass->to.form == FORM_UNTANGLED) {
    points[length] = points[0];
    untangle_all(points, points + length, -1, length / 2 + 1, 0, 1, length);
    ++length;
  }
  Places places;
  find_places(&places, &pass->to, lanes->to, lanes->to_positions, pass->to.span);
  if (pass->to.count >= pass->length * pass->columns) {
    for (uint lane = 0; lane < LANES; ++lane) places.points[lane] = length;
  }
  write_tile(points, length, to, &places, re_scale, im_scale);
}

// `room` holds two arrays of one point more than a line. The loop over the sources leaves each
// large function a single call, since PoCL inlines them all and its build time goes by the size.
kernel void transform_lanes(PASS_PARAMETERS, Pass sizes, Lines lines, ulong radices, uint share,
                            local Real* room) {
  WEFT_ONE_WIDE();
  Tiles tiles = {(local Complex*)room, (local Complex*)room + sizes.length + 1};
  const ulong end = min((ulong)(get_group_id(0) + 1) * share * LANES, lines.count);
  for (ulong first = (ulong)get_group_id(0) * share * LANES; first < end; first += LANES) {
    Lanes lanes;
    find_lanes(&lanes, &lines, &sizes, first);
    const Whole columns = WEFT_JOIN(vload, LANES)(0, lanes.columns);
    ROLLED for (uint source = INPUT; source < SOURCES; ++source) {
      if (source == SPECTRUM && sizes.from.span > 1)
        twiddle_between_passes(&tiles, &sizes, columns);
      if (source == SPECTRUM || (source == OUTPUT_CHIRP && spectrum != 0))
        transform(&tiles, sizes.length, radices, twiddles);
      if (!reads(&sizes, source, spectrum != 0)) continue;
      global const Number* table = (global const Number*)(source == SPECTRUM ? spectrum : chirp);
      read_source(&tiles, &sizes, &lanes, source, source < INPUT_CHIRP ? from + from_offset : table,
                  sign);
      apply_source(&tiles, &sizes, columns, source);
    }
    store(&tiles, &sizes, &lanes, to + to_offset, re_scale, im_scale);
  }
}
