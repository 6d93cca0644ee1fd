// Merges the summaries of each set's pieces.
#pragma once

#include <weft/common/compensated.cl>
#include <weft/ops/common/rows/rescaling.cl>
#include <weft/ops/common/rows/teams.cl>

DEFINE_FOLD(fold_centres, COMBINE_CENTRES)
DEFINE_TEAM_REDUCE(team_factors, Value, fmin)
DEFINE_TEAM_REDUCE(team_centres, Value, COMBINE_CENTRES)
DEFINE_TEAM_REDUCE(team_sum, Value, ADD)

// Of `count` summaries that lie `step` apart, and are of `numbers` numbers in all.
WEFT_INLINE Summary merge(global const Summary* parts, ulong step, ulong count, ulong numbers,
                          Team team, local Value* room) {
  Summary whole;
#if RESCALES
  Value factor = INFINITY;
  for (ulong i = team.member; i < count; i += team.size)
    factor = fmin(factor, parts[i * step].factor);
  whole.factor = team_factors(factor, team, room);
#define PART(i) rescaled(parts[(i)*step], whole.factor)
#else
  whole.factor = 1;
#define PART(i) parts[(i)*step]
#endif

  // Centres are gathered as distances from the first, so that a long sum of them loses little.
  const Value origin = count > 0 ? ORIGIN(PART(0).centre) : 0;
  Value gathered = NO_CENTRE;
  for (ulong i = team.member; i < count; i += team.size) {
    Summary part = PART(i);
    part.centre -= origin;
    gathered = COMBINE_CENTRES(gathered, gathered_in(part));
  }
  whole.count = (Number)numbers;
  whole.centre = origin + find_centre(team_centres(gathered, team, room), whole.count);

  // Compensated, since one work-item may have very many.
  Value sum = 0, square_sum = 0, excess = 0, square_excess = 0;
  for (ulong i = team.member; i < count; i += team.size) {
    const Sums moved = move_sums(PART(i), whole.centre);
    WEFT_ADD_COMPENSATED(Value, sum, excess, moved.sum);
    WEFT_ADD_COMPENSATED(Value, square_sum, square_excess, moved.square_sum);
  }
  whole.sum = team_sum(sum, team, room);
  whole.square_sum = team_sum(square_sum, team, room);
  return whole;
}

// A team for each set. Its summaries lie `sets` apart.
kernel void merge_summaries(uint team_size, ulong sets, ulong count, ulong numbers,
                            global const Summary* summaries, local Value* room,
                            global Summary* merged) {
  const Team team = find_team(team_size, true, get_group_id(0));
  const Summary whole =
      merge(summaries + team.number, sets, team.number < sets ? count : 0, numbers, team, room);
  if (team.number < sets && team.member == 0) merged[team.number] = whole;
}
