// The kernels of softmax and the norms. Include a rule first: see summary.cl.
//
// Rows that are a single piece are read once, by `normalize_rows`. Otherwise each piece is
// summarised, the summaries of each set are merged, and the pieces are read again to be scaled. A
// set is a row, or with AFFINE_BY_SET all rows of a channel: row r belongs to set r % sets.
#pragma once

#include <weft/common/compensated.cl>
#include <weft/common/intel_gpu.cl>
#include <weft/ops/common/rows/rescaling.cl>

#define ADD(a, b) ((a) + (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define ADD_AND_LARGER(a, b) (Value2)((a).x + (b).x, LARGER((a).y, (b).y))
// A sum starts afresh after so many terms, since equal ones would all round the same way.
#define RUN 32

DEFINE_LOAD(load_values, TYPE)
DEFINE_LOAD(load_parameters, PARAMETER_TYPE)
DEFINE_FOLD(fold_centres, COMBINE_CENTRES)
DEFINE_FOLD(fold_sums, ADD)
DEFINE_FOLD(fold_sizes, LARGER)
DEFINE_TEAM_REDUCE(team_factors, Value, fmin)
DEFINE_TEAM_REDUCE(team_extents, Value2, ADD_AND_LARGER)
DEFINE_TEAM_REDUCE(team_squares, Value2, add_squares)
DEFINE_TEAM_REDUCE(team_centres, Value, COMBINE_CENTRES)
DEFINE_TEAM_REDUCE(team_sums, Value2, ADD)

typedef global const WEFT_STORED(TYPE) * Input;
typedef global WEFT_STORED(OUTPUT_TYPE) * Output;

// A weight or a bias.
typedef struct {
  global const WEFT_STORED(PARAMETER_TYPE) * first;
  ulong step;
  uint is_given;
} Parameter;

#define AFFINE_PARAMETERS(name)                                                            \
  global const WEFT_STORED(PARAMETER_TYPE) * name, ulong name##_offset, ulong name##_step, \
      uint name##_is_given
#define TAKE_PARAMETER(name) ((Parameter){name + name##_offset, name##_step, name##_is_given})

static inline Values parameter_at(Parameter parameter, Piece piece, ulong set, uint at) {
#ifdef AFFINE_BY_SET
  return WEFT_LOAD(PARAMETER_TYPE, parameter.first + set * parameter.step);
#else
  return load_parameters(parameter.first + piece.column * parameter.step, parameter.step, at,
                         piece.length);
#endif
}

static inline void load_piece(Values* values, Piece piece, Input x, ulong step) {
  FOR_EACH_HELD(piece) {
    values[held] = at < piece.length ? load_values(x + piece.x_offset, step, at, piece.length) : 0;
  }
}

// Numbers are gathered as distances from the piece's first, so that however large they are, the
// centre is as near to their mean as rounding allows.
static inline Value centre_of(const Values* values, Piece piece, Input x, local Value2* room) {
#ifdef CENTRE_IS_ZERO
  return 0;
#else
  const Value origin = piece.length > 0 ? ORIGIN(WEFT_LOAD(TYPE, x + piece.x_offset)) : 0;
  Values gathered = NO_CENTRE;
  FOR_EACH_HELD(piece) {
    gathered = COMBINE_CENTRES(
        gathered, IS_WITHIN(at, piece.length) ? values[held] - origin : (Values)NO_CENTRE);
  }
  return origin + find_centre(team_centres(fold_centres(gathered), piece.team, room), piece.length);
#endif
}

static inline Value largest_held(const Values* values, Piece piece) {
  Values sizes = 0;
  FOR_EACH_HELD(piece) sizes = LARGER(sizes, fabs(values[held]));
  return fold_sizes(sizes);
}

// The piece's factor, and its mean times that, from one reduction. The distances are as above, but
// shrunk so that 2^16 of the largest have a finite sum.
static inline Value2 factor_and_mean_of(const Values* values, Piece piece, Input x, Value epsilon,
                                        local Value2* room) {
  const Value origin = piece.length > 0 ? WEFT_LOAD(TYPE, x + piece.x_offset) : 0;
  Values distances = 0, sizes = 0;
  FOR_EACH_HELD(piece) {
    const Values half_distance = values[held] * 0.5f - origin * 0.5f;
    distances += (IS_WITHIN(at, piece.length) ? half_distance : (Values)0) * 0x1p-17f;
    sizes = LARGER(sizes, fabs(values[held]));
  }
  const Value2 all =
      team_extents((Value2)(fold_sums(distances), fold_sizes(sizes)), piece.team, room);
  const Value factor = factor_for(all.y, epsilon);
  return (Value2)(factor, origin * factor + all.x * factor / piece.length * 0x1p18f);
}

// Also turns the values into their terms.
static inline Summary summarize(Values* values, Piece piece, Input x, Value epsilon,
                                local Value2* room) {
  Summary summary;
  summary.count = piece.length;
#if RESCALES && defined(CENTRE_IS_ZERO)
  // To spare a reduction, each item has a factor of its own until their sums are joined.
  summary.factor = factor_for(largest_held(values, piece), epsilon);
  summary.centre = 0;
#elif RESCALES
  const Value2 found = factor_and_mean_of(values, piece, x, epsilon, room);
  summary.factor = found.x;
  summary.centre = found.y;
#else
  summary.factor = 1;
  summary.centre = centre_of(values, piece, x, room);
#endif

  Values sum = 0, square_sum = 0, earlier_sum = 0, earlier_square_sum = 0;
  FOR_EACH_HELD(piece) {
    const Values neutral = NEUTRAL(summary.centre);
    values[held] = term_of(IS_WITHIN(at, piece.length) ? values[held] * summary.factor : neutral,
                           summary.centre);
    sum += values[held];
    square_sum += values[held] * values[held];
    if (held % RUN == RUN - 1) {
      earlier_sum += sum;
      earlier_square_sum += square_sum;
      sum = square_sum = 0;
    }
  }
  const Value2 own =
      (Value2)(fold_sums(earlier_sum + sum), fold_sums(earlier_square_sum + square_sum));
#if RESCALES && defined(CENTRE_IS_ZERO) && !ON_CPU
  const Value2 all = team_squares((Value2)(own.y, summary.factor), piece.team, room);
  FOR_EACH_HELD(piece) values[held] *= all.y * inverse_power(summary.factor);
  summary.factor = all.y;
  const Value2 sums = (Value2)(0, all.x);
#else
  const Value2 sums = team_sums(own, piece.team, room);
#endif
  summary.sum = sums.x;
  summary.square_sum = sums.y;
  return summary;
}

static inline void store_piece(const Values* terms, Piece piece, ulong set, Summary summary,
                               Value epsilon, Parameter weight, Parameter bias, Output y,
                               ulong step) {
  const Scaling scaling = find_scaling(summary, rescaled_epsilon(epsilon, summary.factor));
  FOR_EACH_HELD(piece) {
    if (at >= piece.length) continue;
    Values result = (terms[held] - scaling.shift) * scaling.scale;
    if (weight.is_given) result *= parameter_at(weight, piece, set, at);
    if (bias.is_given) result += parameter_at(bias, piece, set, at);
    store_values(y + piece.y_offset, step, at, piece.length, result);
  }
}

kernel void normalize_rows(PIECE_PARAMETERS, local Value2* room,
                           global WEFT_STORED(OUTPUT_TYPE) * y, WEFT_VALUE(TYPE) epsilon,
                           AFFINE_PARAMETERS(weight), AFFINE_PARAMETERS(bias)) {
  const Piece piece = find_piece(PIECE_ARGUMENTS);
  Values values[HELD];
  load_piece(values, piece, x, x_strides.s0);
  const Summary summary = summarize(values, piece, x, epsilon, room);
  store_piece(values, piece, piece.row, summary, epsilon, TAKE_PARAMETER(weight),
              TAKE_PARAMETER(bias), y, y_strides.s0);
}

// The summaries of a set lie `sets` apart.
kernel WEFT_MANY_REGISTERS void summarize_pieces(PIECE_PARAMETERS, local Value2* room,
                                                 global Summary* summaries,
                                                 WEFT_VALUE(TYPE) epsilon) {
  const Piece piece = find_piece(PIECE_ARGUMENTS);
  Values values[HELD];
  load_piece(values, piece, x, x_strides.s0);
  const Summary summary = summarize(values, piece, x, epsilon, room);
  if (piece.row < rows && piece.team.member == 0)
    summaries[piece.number * rows + piece.row] = summary;
}

// A team for each set, which has `count` summaries of `numbers` numbers in all.
kernel void merge_summaries(uint team_size, ulong sets, ulong count, ulong numbers,
                            global const Summary* summaries, local Value2* room,
                            global Summary* merged) {
  const Team team = find_team(team_size, true, get_group_id(0));
  if (team.number >= sets) count = 0;
  Summary whole;
#if RESCALES
  Value factor = INFINITY;
  for (ulong i = team.member; i < count; i += team.size)
    factor = fmin(factor, summaries[i * sets + team.number].factor);
  whole.factor = team_factors(factor, team, room);
#define PART(i) rescaled(summaries[(i)*sets + team.number], whole.factor)
#else
  whole.factor = 1;
#define PART(i) summaries[(i)*sets + team.number]
#endif

  // Centres are gathered as distances from the first, so that a long sum of them loses little.
  const Value origin = count > 0 ? ORIGIN(PART(0).centre) : 0;
  Value gathered = NO_CENTRE;
  for (ulong i = team.member; i < count; i += team.size) {
    Summary part = PART(i);
    part.centre -= origin;
    gathered = COMBINE_CENTRES(gathered, gathered_in(part));
  }
  whole.count = numbers;
  whole.centre = origin + find_centre(team_centres(gathered, team, room), whole.count);

  // Compensated, since one work-item may have very many.
  Value2 sums = 0, excess = 0;
  for (ulong i = team.member; i < count; i += team.size)
    WEFT_ADD_COMPENSATED(Value2, sums, excess, move_sums(PART(i), whole.centre));
  sums = team_sums(sums, team, room);
  whole.sum = sums.x;
  whole.square_sum = sums.y;
  if (team.number < sets && team.member == 0) merged[team.number] = whole;
}

kernel void scale_pieces(PIECE_PARAMETERS, ulong sets, global const Summary* merged,
                         global WEFT_STORED(OUTPUT_TYPE) * y, WEFT_VALUE(TYPE) epsilon,
                         AFFINE_PARAMETERS(weight), AFFINE_PARAMETERS(bias)) {
  const Piece piece = find_piece(PIECE_ARGUMENTS);
  Values values[HELD];
  load_piece(values, piece, x, x_strides.s0);
  const ulong set = piece.row < sets ? piece.row : piece.row % sets;
  const Summary summary = merged[set];
  const Value factor = RESCALES ? summary.factor : 1;
  FOR_EACH_HELD(piece) values[held] = term_of(values[held] * factor, summary.centre);
  store_piece(values, piece, set, summary, epsilon, TAKE_PARAMETER(weight), TAKE_PARAMETER(bias), y,
              y_strides.s0);
}
