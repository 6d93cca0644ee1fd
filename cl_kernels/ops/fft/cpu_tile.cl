// Moves a tile between memory and a CPU's vectors. A tile is an array of Complex, with a point of
// one line in each lane.
#pragma once

#include <weft/ops/fft/complex.cl>

// Unrolling such a loop would only lengthen the build.
#define ROLLED _Pragma("nounroll")
#define UNROLLED _Pragma("unroll")

// PoCL's vload16 goes by halves, which spoils the shuffles that follow.
typedef struct __attribute__((packed, may_alias)) {
  Real value;
} UnalignedReal;

#define REAL_AT(pointer) (((global UnalignedReal*)(pointer))->value)

// Orders of a vector's lanes: its halves by turns, and backwards.
#if LANES == 16
#define INTERLEAVED s08192a3b4c5d6e7f
#define REVERSED sfedcba9876543210
#elif LANES == 8
#define INTERLEAVED s04152637
#define REVERSED s76543210
#elif LANES == 4
#define INTERLEAVED s0213
#define REVERSED s3210
#else
#define INTERLEAVED s01
#define REVERSED s10
#endif

// LANES neighbouring Pairs.
WEFT_INLINE Complex load_pairs(global const Number* from) {
  const Real low = REAL_AT(from), high = REAL_AT(from + LANES);
  return complex_of((Real)(low.even, high.even), (Real)(low.odd, high.odd));
}

WEFT_INLINE void store_pairs(global Number* to, Complex z) {
  const Real low = (Real)(z.re.lo, z.im.lo), high = (Real)(z.re.hi, z.im.hi);
  REAL_AT(to) = low.INTERLEAVED;
  REAL_AT(to + LANES) = high.INTERLEAVED;
}

// Where the lanes' lines lie, in Numbers: point j starts at first[lane] + j * step. Lines may have
// fewer points in memory than the tile has.
typedef struct {
  long first[LANES];
  uint points[LANES];
  long step, part_stride;
  bool is_real;
} Places;

// The points that every line has.
static inline uint common_points(const Places* places) {
  uint least = places->points[0];
  for (uint lane = 1; lane < LANES; ++lane) least = min(least, places->points[lane]);
  return least;
}

static inline bool are_apart(const Places* places, long distance) {
  long differences = 0;
  for (uint lane = 1; lane < LANES; ++lane)
    differences |= places->first[lane] - places->first[lane - 1] - distance;
  return differences == 0;
}

WEFT_INLINE void transpose(Real* rows) {
  UNROLLED for (uint done = 1; done < LANES; done *= 2) {
    Real next[LANES];
    UNROLLED for (uint i = 0; i < LANES / 2; ++i) {
      next[i] = (Real)(rows[2 * i].even, rows[2 * i + 1].even);
      next[i + LANES / 2] = (Real)(rows[2 * i].odd, rows[2 * i + 1].odd);
    }
    UNROLLED for (uint i = 0; i < LANES; ++i) rows[i] = next[i];
  }
}

// Point j goes to tile[j * direction], or zero if the line lacks it, with `sign` times its
// imaginary part. Whole vectors are loaded where the pairs of a line or those of neighbouring lines
// lie together.
static void read_tile(local Complex* tile, int direction, int length, global const Number* from,
                      const Places* places, Number sign) {
  const bool is_paired = !places->is_real && places->part_stride == 1;
  const int common = common_points(places);
  const long step = places->step;
  int j = 0;
  if (is_paired && are_apart(places, 2)) {
    ROLLED for (global const Number* at = from + places->first[0]; j < common; ++j, at += step) {
      tile[j * direction] = scaled(load_pairs(at), 1, sign);
    }
  } else if (is_paired && are_apart(places, 0)) {
    ROLLED for (global const Number* at = from + places->first[0]; j < common; ++j, at += step)
        tile[j * direction] = complex_of((Real)at[0], (Real)(at[1] * sign));
  } else if (is_paired && step == 2) {
    for (; j + LANES / 2 <= common; j += LANES / 2) {
      Real rows[LANES];
      UNROLLED for (int lane = 0; lane < LANES; ++lane) rows[lane] =
          REAL_AT(from + places->first[lane] + 2 * j);
      transpose(rows);
      UNROLLED for (int i = 0; i < LANES / 2; ++i) tile[(j + i) * direction] =
          complex_of(rows[2 * i], rows[2 * i + 1] * sign);
    }
  }
  ROLLED for (; j < length; ++j) {
    tile[j * direction] = complex_of(0, 0);
    if (j > common) continue;
    local Number* parts = (local Number*)(tile + j * direction);
    ROLLED for (int lane = 0; lane < LANES; ++lane) {
      if (j >= places->points[lane]) continue;
      global const Number* at = from + places->first[lane] + j * step;
      parts[lane] = at[0];
      if (!places->is_real) parts[LANES + lane] = at[places->part_stride] * sign;
    }
  }
}

static void write_tile(local const Complex* tile, int length, global Number* to,
                       const Places* places, Number re_scale, Number im_scale) {
  const bool is_paired = !places->is_real && places->part_stride == 1;
  const int common = common_points(places);
  const long step = places->step;
  int j = 0;
  if (is_paired && are_apart(places, 2)) {
    ROLLED for (global Number* at = to + places->first[0]; j < common; ++j, at += step) {
      store_pairs(at, scaled(tile[j], re_scale, im_scale));
    }
  } else if (is_paired && step == 2) {
    for (; j + LANES / 2 <= common; j += LANES / 2) {
      Real rows[LANES];
      UNROLLED for (int i = 0; i < LANES / 2; ++i) rows[2 * i] = tile[j + i].re * re_scale,
                                                            rows[2 * i + 1] =
                                                                tile[j + i].im * im_scale;
      transpose(rows);
      UNROLLED for (int lane = 0; lane < LANES; ++lane) REAL_AT(to + places->first[lane] + 2 * j) =
          rows[lane];
    }
  }
  ROLLED for (; j < min(length, common + 1); ++j) {
    local const Number* parts = (local const Number*)(tile + j);
    ROLLED for (int lane = 0; lane < LANES; ++lane) {
      if (j >= places->points[lane]) continue;
      global Number* at = to + places->first[lane] + j * step;
      at[0] = parts[lane] * re_scale;
      if (!places->is_real) at[places->part_stride] = parts[LANES + lane] * im_scale;
    }
  }
}
