// As untangle.cl, on a CPU. A line's column stands for LANES neighbouring k, and a work-item takes
// `share` lines in turn.
#include <weft/common/work_group.cl>
#include <weft/ops/fft/cpu_tile.cl>
#include <weft/ops/fft/pass.cl>

WEFT_INLINE Complex reversed(Complex z) {
  return complex_of(z.re.REVERSED, z.im.REVERSED);
}

// For all the lanes' k, or else for one k in every lane.
WEFT_INLINE void untangle_run(global Number* to, const End* end, uint k, bool is_whole,
                              Number scale) {
  const uint lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const uint n = end->count;
  global Number* first = to + k * end->stride;
  global Number* second = to + (n - k - (is_whole ? LANES - 1 : 0)) * end->stride;
  global const Number* other = k == 0 ? first : second;
  Complex entry = is_whole ? load_pairs(first) : complex_of(first[0], first[end->part_stride]);
  Complex mirror =
      is_whole ? reversed(load_pairs(second)) : complex_of(other[0], other[end->part_stride]);
  untangle(&entry, &mirror, k + WEFT_JOIN(vload, LANES)(0, lane_numbers), n);
  entry = scaled(entry, scale, scale), mirror = scaled(mirror, scale, scale);
  if (is_whole) {
    store_pairs(first, entry);
    store_pairs(second, reversed(mirror));
  } else {
    first[0] = entry.re.s0, first[end->part_stride] = entry.im.s0;
    second[0] = mirror.re.s0, second[end->part_stride] = mirror.im.s0;
  }
}

kernel void untangle_lanes(UNTANGLE_PARAMETERS, ulong share) {
  WEFT_ONE_WIDE();
  const ulong last = min((get_group_id(0) + 1) * share, lines.count);
  for (ulong number = get_group_id(0) * share; number < last; ++number) {
    const Line line = line_at(&lines, lines.rank, lines.column_dimension, number);
    const uint first = line.column * LANES, limit = min(first + LANES, end.count / 2 + 1);
    const bool is_whole =
        end.stride == 2 && end.part_stride == 1 && first > 0 && limit - first == LANES;
    ROLLED for (uint k = first; k < (is_whole ? first + 1 : limit); ++k)
        untangle_run(to + to_offset + line.to, &end, k, is_whole, scale);
  }
}
