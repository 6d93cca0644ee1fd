// A team of TEAM work-items owns a head, and each of them every TEAMth pair.
#include "head.cl"

kernel void rope_teams(ROPE_PARAMETERS) {
  const WeftSize number = weft_item_number() / TEAM;
  if (number >= heads) return;
  const WeftBlock place = weft_block(number, 1, 1, WEFT_WALK);
  const Head head = HEAD_AT(place);
  const POSITION position = positions[positions_offset + place.indices];
  const uint member = weft_item_number() % TEAM;
  for (uint pair = member; pair < pairs; pair += TEAM)
    rotate_pair(&head, pair, rotation_by(position, STEP_OF(pair)));
  for (uint column = 2 * pairs + member; column < head_dim; column += TEAM) pass_on(&head, column);
}
