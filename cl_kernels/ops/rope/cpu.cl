// Each work-item owns `share` heads. It keeps the rotations of up to RUN pairs for as long as the
// position stays the same.
#include <weft/common/work_group.cl>

#include "head.cl"

#define RUN 128

kernel void rope_shares(ROPE_PARAMETERS, ulong share) {
  WEFT_ONE_WIDE();
  const ulong first = get_global_id(0) * share, end = min(first + share, (ulong)heads);
  for (uint first_pair = 0; first_pair < pairs; first_pair += RUN) {
    const uint count = min(pairs - first_pair, (uint)RUN);
    Rotation rotations[RUN];
    POSITION known = 0;
    for (ulong number = first; number < end; ++number) {
      const WeftBlock place = weft_block(number, 1, 1, WEFT_WALK);
      const Head head = HEAD_AT(place);
      const POSITION position = positions[positions_offset + place.indices];
      if (number == first || position != known) {
        for (uint i = 0; i < count; ++i)
          rotations[i] = rotation_by(position, STEP_OF(first_pair + i));
        known = position;
      }
      for (uint i = 0; i < count; ++i) rotate_pair(&head, first_pair + i, rotations[i]);
      if (first_pair > 0) continue;
      for (uint column = 2 * pairs; column < head_dim; ++column) pass_on(&head, column);
    }
  }
}
