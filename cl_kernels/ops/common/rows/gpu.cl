// Softmax and the norms on a GPU, where a team holds a piece of a row in its registers.
#pragma once

#include <weft/common/intel_gpu.cl>
#include <weft/ops/common/rows/merge.cl>
#include <weft/ops/common/rows/pieces.cl>
#include <weft/ops/common/rows/transform.cl>

// A sum starts afresh after so many terms, since equal ones would all round the same way.
#define RUN 32

// Two values that share a reduction.
typedef struct {
  Value x, y;
} Pair;

static inline Pair pair_of(Value x, Value y) {
  const Pair pair = {x, y};
  return pair;
}

#define ADD_BOTH(a, b) pair_of((a).x + (b).x, (a).y + (b).y)
#define ADD_AND_LARGER(a, b) pair_of((a).x + (b).x, fmax((a).y, (b).y))

// Adds two sums of squares, each in x with its numbers' factor in y.
static inline Pair add_squares(Pair a, Pair b) {
  const Value ratio = fmin(a.y, b.y) * inverse_power(fmax(a.y, b.y));
  return pair_of((a.y < b.y ? a.x : b.x) + (a.y < b.y ? b.x : a.x) * ratio * ratio, fmin(a.y, b.y));
}

DEFINE_LOAD(load_values, TYPE)
DEFINE_LOAD(load_parameters, PARAMETER_TYPE)
DEFINE_TEAM_REDUCE(team_extents, Pair, ADD_AND_LARGER)
DEFINE_TEAM_REDUCE(team_squares, Pair, add_squares)
DEFINE_TEAM_REDUCE(team_sums, Pair, ADD_BOTH)

#if ACROSS
#define LOAD_VALUE(from) load_values(from)
#else
#define LOAD_VALUE(from) WEFT_LOAD(TYPE, from)
#endif

WEFT_INLINE Value parameter_of_set(Parameter parameter, ulong set, uint count) {
#if ACROSS
  return load_parameters(parameter.first + set * BUNDLE);
#else
  return WEFT_LOAD(PARAMETER_TYPE, parameter.first + set * parameter.step);
#endif
}

static inline Values parameter_at(Parameter parameter, Piece piece, uint at) {
  global const WEFT_STORED(PARAMETER_TYPE)* from =
      parameter.first + piece.column * parameter.step + PLACE_OF(at, parameter.step);
  return ACROSS ? (Values)WEFT_LOAD(PARAMETER_TYPE, from) : load_parameters(from);
}

static inline void load_piece(Values* values, Piece piece, Input x, ulong step) {
  FOR_EACH_HELD(piece) {
    values[held] = at < piece.length ? load_values(x + piece.x_offset + PLACE_OF(at, step)) : 0;
  }
}

// Numbers are gathered as distances from the piece's first, so that however large they are, the
// centre is as near to their mean as rounding allows.
static inline Value centre_of(const Values* values, Piece piece, Input x, local Value* room) {
#ifdef CENTRE_IS_ZERO
  return 0;
#else
  const Value origin = piece.length > 0 ? ORIGIN(LOAD_VALUE(x + piece.x_offset)) : 0;
  Values gathered = NO_CENTRE;
  FOR_EACH_HELD(piece) {
    if (at < piece.length) gathered = COMBINE_CENTRES(gathered, values[held] - origin);
  }
  return origin + find_centre(team_centres(FOLD(fold_centres, gathered), piece.team, room),
                              (Number)piece.length);
#endif
}

static inline Value largest_held(const Values* values, Piece piece) {
  Values sizes = 0;
  FOR_EACH_HELD(piece) sizes = fmax(sizes, fabs(values[held]));
  return FOLD(fold_sizes, sizes);
}

// The piece's factor, and its mean times that, from one reduction. The distances are as above, but
// shrunk so that 2^16 of the largest have a finite sum.
static inline Pair factor_and_mean_of(const Values* values, Piece piece, Input x, Number epsilon,
                                      local Value* room) {
  const Value origin = piece.length > 0 ? LOAD_VALUE(x + piece.x_offset) : 0;
  Values distances = 0;
  FOR_EACH_HELD(piece) {
    if (at < piece.length) distances += (values[held] * 0.5f - origin * 0.5f) * 0x1p-17f;
  }
  const Pair all = team_extents(pair_of(FOLD(fold_sums, distances), largest_held(values, piece)),
                                piece.team, room);
  const Value factor = factor_for(all.y, epsilon);
  return pair_of(factor, origin * factor + all.x * factor / (Number)piece.length * 0x1p18f);
}

// Also turns the values into their terms.
static inline Summary summarize(Values* values, Piece piece, Input x, Number epsilon,
                                local Value* room) {
  Summary summary;
  summary.count = (Number)piece.length;
#if RESCALES && defined(CENTRE_IS_ZERO)
  // To spare a reduction, each item has a factor of its own until their sums are joined.
  summary.factor = factor_for(largest_held(values, piece), epsilon);
  summary.centre = 0;
#elif RESCALES
  const Pair found = factor_and_mean_of(values, piece, x, epsilon, room);
  summary.factor = found.x;
  summary.centre = found.y;
#else
  summary.factor = 1;
  summary.centre = centre_of(values, piece, x, room);
#endif

  Values sum = 0, square_sum = 0, earlier_sum = 0, earlier_square_sum = 0;
  FOR_EACH_HELD(piece) {
    if (at < piece.length) {
      values[held] = term_of(values[held] * summary.factor, summary.centre);
      sum += values[held];
      square_sum += values[held] * values[held];
    }
    if (held % RUN == RUN - 1 && held + 1 < HELD) {
      earlier_sum += sum;
      earlier_square_sum += square_sum;
      sum = square_sum = 0;
    }
  }
  if (HELD > RUN) sum += earlier_sum, square_sum += earlier_square_sum;
  const Pair own = pair_of(FOLD(fold_sums, sum), FOLD(fold_sums, square_sum));
#if RESCALES && defined(CENTRE_IS_ZERO)
  const Pair all = team_squares(pair_of(own.y, summary.factor), piece.team, room);
  FOR_EACH_HELD(piece) values[held] *= all.y * inverse_power(summary.factor);
  summary.factor = all.y;
  const Pair sums = pair_of(0, all.x);
#elif defined(CENTRE_IS_ZERO)
  const Pair sums = pair_of(0, team_sum(own.y, piece.team, room));
#elif defined(CENTRE_IS_LARGEST)
  const Pair sums = pair_of(team_sum(own.x, piece.team, room), 0);
#else
  const Pair sums = team_sums(own, piece.team, room);
#endif
  summary.sum = sums.x;
  summary.square_sum = sums.y;
  return summary;
}

static inline void store_piece(const Values* terms, Piece piece, Transform transform,
                               Parameter weight, Parameter bias, Output y, ulong step) {
  FOR_EACH_HELD(piece) {
    if (at >= piece.length) continue;
    Values result = terms[held] * transform.scale + transform.offset;
    if (AFFINE_BY_COLUMN && weight.is_given) result *= parameter_at(weight, piece, at);
    if (AFFINE_BY_COLUMN && bias.is_given) result += parameter_at(bias, piece, at);
    store_values(y + piece.y_offset + PLACE_OF(at, step), result);
  }
}

// For sets of one piece. Only channels leave their summaries.
kernel void normalize_rows(PIECE_PARAMETERS, local Value* room, global Summary* summaries,
                           SCALE_PARAMETERS) {
  const Piece piece = find_piece(get_group_id(0), PIECE_ARGUMENTS);
  Values values[HELD];
  load_piece(values, piece, x, x_strides.s0);
  const Summary summary = summarize(values, piece, x, epsilon, room);
#ifdef AFFINE_BY_SET
  if (piece.row < rows && piece.team.member == 0) summaries[piece.row] = summary;
#endif
  const Transform transform = transform_for(summary, epsilon, TAKE_PARAMETER(weight),
                                            TAKE_PARAMETER(bias), min(piece.row, sets - 1), BUNDLE);
  store_piece(values, piece, transform, TAKE_PARAMETER(weight), TAKE_PARAMETER(bias), y,
              y_strides.s0);
}

kernel WEFT_MANY_REGISTERS void summarize_pieces(PIECE_PARAMETERS, local Value* room,
                                                 global Summary* summaries,
                                                 WEFT_VALUE(TYPE) epsilon) {
  const Piece piece = find_piece(get_group_id(0), PIECE_ARGUMENTS);
  Values values[HELD];
  load_piece(values, piece, x, x_strides.s0);
  const Summary summary = summarize(values, piece, x, epsilon, room);
  if (piece.row < rows && piece.team.member == 0)
    summaries[piece.number * rows + piece.row] = summary;
}

// It starts from the end, which the cache may hold from the first reading.
kernel void scale_pieces(PIECE_PARAMETERS, global const Summary* merged, SCALE_PARAMETERS) {
  const Piece piece = find_piece(get_num_groups(0) - 1 - get_group_id(0), PIECE_ARGUMENTS);
  Values values[HELD];
  load_piece(values, piece, x, x_strides.s0);
  const ulong set = set_of(piece.row, sets);
  const Transform transform = transform_for(merged[set], epsilon, TAKE_PARAMETER(weight),
                                            TAKE_PARAMETER(bias), set, BUNDLE);
  FOR_EACH_HELD(piece) values[held] = terms_of(values[held], transform);
  store_piece(values, piece, transform, TAKE_PARAMETER(weight), TAKE_PARAMETER(bias), y,
              y_strides.s0);
}
