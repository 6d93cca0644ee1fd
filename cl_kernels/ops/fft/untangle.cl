// Ends a real transform whose last pass does not hold whole sequences. A work-item takes entries k
// and `count` - k of one sequence, where k is its line's column, and untangles them in place.
#include <weft/ops/common/folded_grid.cl>
#include <weft/ops/fft/access.cl>
#include <weft/ops/fft/pass.cl>

kernel void untangle_spectra(UNTANGLE_PARAMETERS) {
  if (weft_item_number() >= lines.count) return;
  const Line line = line_at(&lines, RANK, COLUMN_DIMENSION, (LINE_NUMBER)weft_item_number());
  const uint k = line.column, n = end.count;
  to += to_offset + line.to;
  global Number *first = to + k * end.stride, *second = to + (n - k) * end.stride;
  Complex entry = load_complex(first, end.part_stride, TO_PAIRED);
  Complex mirror = k == 0 ? entry : load_complex(second, end.part_stride, TO_PAIRED);
  untangle(&entry, &mirror, k, n);
  store_complex(first, end.part_stride, TO_PAIRED, scaled(entry, scale, scale));
  store_complex(second, end.part_stride, TO_PAIRED, scaled(mirror, scale, scale));
}
