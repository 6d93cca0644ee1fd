// Pooling in which a team of work-items shares each window, as global pooling needs.
//
// A window is cut into pieces of one vector: a pixel's neighbouring channels, which go to as many
// outputs, or else a run along one of its rows. The members of a team take the pieces in turn, and
// then join their totals in local memory. On a CPU a team is one work-item.
//
// Defines: GROUP_SIZE, a power of two.

#include <weft/common/compensated.cl>
#include <weft/common/intel_gpu.cl>

#include "fold.cl"

#define VECTOR_OUTPUTS WEFT_ALONG(VECTOR_WIDTH, 1, 1)

// Pieces are summed in batches, and those with compensation, so that a long sum loses nothing.
#define BATCH 64

// The pieces from number `first` on, in steps of `team`, of the window of the output at `place`.
WEFT_INLINE Vector fold_pieces(const global Stored* input, WeftImages from, WeftWindow window,
                               WeftPlace place, WeftDivisor row_pieces, uint first, uint team) {
  const uint top = weft_window_top(window, place.y), left = weft_window_left(window, place.x);
  const ulong pieces = (ulong)window.height * row_pieces.value;
  // A row's last piece may reach past the window.
  from.width = min(from.width, left + window.width);
  WeftPlace source = place;
  source.components = WEFT_ALONG(place.components, 0, VECTOR_WIDTH);

  Vector total = NOTHING, excess = 0;
  for (ulong start = first; start < pieces; start += BATCH * team) {
    const ulong end = min(pieces, start + BATCH * team);
    Vector batch = NOTHING;
#pragma unroll 4
    for (ulong piece = start; piece < end; piece += team) {
      ulong row = piece;
      source.x = left + weft_take_digit(&row, row_pieces) * WEFT_ALONG(1, 0, VECTOR_WIDTH);
      source.y = top + row;
      const Vector values = weft_load_vector(input, from, source, 1, NOTHING);
      batch = FOLD(batch, values);
    }
    if (IS_MAX)
      total = FOLD(total, batch);
    else
      WEFT_ADD_COMPENSATED(Vector, total, excess, batch);
  }
  return total;
}

// Gives each component the total of all.
WEFT_INLINE Vector fold_components(Vector components) {
  Value values[VECTOR_WIDTH];
  WEFT_JOIN(vstore, VECTOR_WIDTH)(components, 0, values);
#pragma unroll
  for (uint distance = VECTOR_WIDTH / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (uint i = 0; i < distance; ++i) values[i] = FOLD(values[i], values[i + distance]);
  }
  return values[0];
}

// A team has `1 << team_bits` members, who are `1 << spacing_bits` work-items apart.
kernel WEFT_MANY_REGISTERS __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
pool_large_windows(POOL_PARAMETERS, WeftDivisor row_pieces, uint team_bits, uint spacing_bits) {
  input += input_offset;
  output += output_offset;
  const uint item = get_local_id(0), team = 1 << team_bits, spacing = 1 << spacing_bits;
  const uint member = item >> spacing_bits & (team - 1);
  const ulong number = (ulong)get_group_id(0) * (GROUP_SIZE >> team_bits) +
                       (item >> team_bits & -spacing) + (item & (spacing - 1));
  const WeftPlace place = weft_place(number, walk, to, VECTOR_OUTPUTS);

  Vector total = NOTHING;
  if (number < walk.vectors) {
    total = fold_pieces(input, from, window, place, row_pieces, member, team);
  }
#if !FOR_CPU
  local Vector totals[GROUP_SIZE];
  for (uint distance = team / 2; distance > 0; distance /= 2) {
    if (member >= distance && member < 2 * distance) totals[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < distance) {
      const Vector other = totals[item + distance * spacing];
      total = FOLD(total, other);
    }
  }
#endif
  if (number >= walk.vectors || member != 0) return;

  if (VECTOR_OUTPUTS == 1) total = fold_components(total);
  if (!IS_MAX) total /= pixels_counted(from, window, place.y, place.x, counts_padding);
  weft_store_vector(output, to, place, total);
}
