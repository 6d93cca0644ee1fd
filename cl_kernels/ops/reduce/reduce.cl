// The elements of each result are cut into `parts`. A launch reduces each part, and writes the
// result itself if there is only one, or else `partials[output][part]` for `finish` to reduce.
// Who combines what, and in which order, depends on the launch's arguments alone.
#include <weft/common/group_reduce.cl>
#include <weft/common/intel_gpu.cl>

#include "tally.cl"

// A GPU wants neighbouring work-items at neighbouring addresses, which only a commutative operator
// allows. Otherwise a work-item's steps are consecutive.
#if defined(COMBINE) && !FUSION_FOR_CPU
#define INTERLEAVES 1
#else
#define INTERLEAVES 0
#endif

#define PRAGMA(words) _Pragma(#words)
#define UNROLLED(times) PRAGMA(unroll times)

#define REDUCTION_PARAMETERS                                                        \
  FUSION_PARAMETERS, global WEFT_STORED(RESULT_TYPE) * result, ulong result_offset, \
      global Partial *partials, ulong parts, ulong tasks

// Keeps a task's partial, for the output at so many elements from the first.
#define DELIVER(partial, output, part, distance)               \
  do {                                                         \
    if (parts == 1)                                            \
      result[result_offset + (distance)] = RESULT_OF(partial); \
    else                                                       \
      partials[(output)*parts + (part)] = (partial);           \
  } while (0)

// A team is 2^team_bits neighbouring work-items that share a task. On a CPU it is a single one.
#if FUSION_FOR_CPU
#define JOIN_TEAM(partial, member, team_bits)
#else
WEFT_DEFINE_TEAM_REDUCE(join_team, Partial, join)
#define JOIN_TEAM(partial, member, team_bits) \
  local Partial room[GROUP_ITEMS];            \
  partial = join_team(partial, room, member, 1u << team_bits)
#endif

// How many steps of 2^stride_bits from `first` lie before `end`, but at most `run`.
WEFT_INLINE uint steps_before(ulong end, ulong first, uint stride_bits, uint run) {
  return first < end ? min(((end - first - 1) >> stride_bits) + 1, (ulong)run) : 0;
}

// The components run along the elements of one result: those of a row, or of all rows if the result
// has more `vectors` than a row. A team owns a part, and each member `run` of its vectors. The
// first `packed` vectors of each result are whole.
kernel WEFT_MANY_REGISTERS void along(REDUCTION_PARAMETERS, ulong vectors, uint team_bits, uint run,
                                      ulong packed) {
  const uint member = get_local_id(0) & ((1u << team_bits) - 1);
  const ulong task = get_global_id(0) >> team_bits;
  const ulong output = parts == 1 ? task : task / parts;
  const ulong part = task - output * parts;
  const ulong8 index = index_of_row(output, shape, rank);
  const ulong distance = distance_of_row(index, output_strides, rank);
  Inputs inputs = INPUTS;
  go_to_row(&inputs, index);

  const ulong first = (part * run << team_bits) + (INTERLEAVES ? member : member * run);
  const uint stride_bits = INTERLEAVES ? team_bits : 0;
  const uint steps = task < tasks ? steps_before(vectors, first, stride_bits, run) : 0;
  const uint packed_steps = steps_before(packed, first, stride_bits, steps);
  const ulong row_vectors = WEFT_CEIL_DIV(shape.s0, FUSION_WIDTH);

  Tally tally;
  begin_tally(&tally);
  UNROLLED(UNROLL_STEPS)
  for (uint step = 0; step < packed_steps; ++step) {
    const ulong column = (first + ((ulong)step << stride_bits)) * FUSION_WIDTH;
    take_all(&tally, formula_at(&inputs, column, 0, FUSION_WIDTH, true), FUSION_WIDTH, step);
  }
  for (uint step = packed_steps; step < steps; ++step) {
    ulong vector = first + ((ulong)step << stride_bits);
    if (vectors > row_vectors) {
      const ulong row = vector / row_vectors;
      vector -= row * row_vectors;
      go_to_row(&inputs, index_of_row(row, shape, rank));
    }
    const uint components = components_at(vector * FUSION_WIDTH, shape);
    take_all(&tally, formula_at(&inputs, vector * FUSION_WIDTH, 0, components, false), components,
             step);
  }

  Partial partial = steps > 0 ? total_of(&tally) : no_partial();
#if FINDS_INDEX
  if (steps > 0) {
    const ulong vector = first + (partial.x / FUSION_WIDTH << stride_bits);
    const ulong row = vectors > row_vectors ? vector / row_vectors : 0;
    partial.x =
        row * shape.s0 + (vector - row * row_vectors) * FUSION_WIDTH + partial.x % FUSION_WIDTH;
  }
#endif
  JOIN_TEAM(partial, member, team_bits);
  if (member == 0 && task < tasks) DELIVER(partial, output, part, distance);
}

// The components are neighbouring results, whose elements lie along the depth. A work-item owns a
// strip of STRIP_VECTORS vectors of one row, for a part of `run` steps. `is_packed` says that all
// vectors within a row are whole.
kernel WEFT_MANY_REGISTERS void across(REDUCTION_PARAMETERS, uint run, int is_packed) {
  const ulong task = get_global_id(0);
  if (task >= tasks) return;
  const ulong strips = WEFT_CEIL_DIV(shape.s0, STRIP_VECTORS * FUSION_WIDTH);
  const ulong row_part = task / strips;
  const ulong row = parts == 1 ? row_part : row_part / parts;
  const ulong part = row_part - row * parts;
  const ulong start = (task - row_part * strips) * STRIP_VECTORS * FUSION_WIDTH;
  const ulong8 index = index_of_row(row, shape, rank);
  const ulong distance = distance_of_row(index, output_strides, rank);
  Inputs inputs = INPUTS;
  go_to_row(&inputs, index);

  const ulong first = INTERLEAVES ? part : part * run;
  const ulong stride = INTERLEAVES ? parts : 1;
  const uint steps = INTERLEAVES ? run - (first + (run - 1) * stride >= ALONG_DEPTH(shape))
                                 : steps_before(ALONG_DEPTH(shape), first, 0, run);
  const uint vectors = STRIP_VECTORS == 1 ? 1
                                          : steps_before(WEFT_CEIL_DIV(shape.s0, FUSION_WIDTH),
                                                         start / FUSION_WIDTH, 0, STRIP_VECTORS);

  Tally tallies[STRIP_VECTORS];
  for (uint i = 0; i < vectors; ++i) begin_tally(tallies + i);
  if (STRIP_VECTORS == 1 && is_packed && start + FUSION_WIDTH <= shape.s0) {
    UNROLLED(UNROLL_STEPS)
    for (uint step = 0; step < steps; ++step)
      take_each(tallies, formula_at(&inputs, start, first + step * stride, FUSION_WIDTH, true),
                step);
  } else {
    for (uint step = 0; step < steps; ++step) {
      for (uint i = 0; i < vectors; ++i) {
        const ulong column = start + i * FUSION_WIDTH;
        const uint components = components_at(column, shape);
        take_each(tallies + i,
                  formula_at(&inputs, column, first + step * stride, components, false), step);
      }
    }
  }

  for (uint i = 0; i < vectors; ++i) {
    T values[FUSION_WIDTH];
    uint found_at[FUSION_WIDTH];
    VECTOR_OF(vstore)(tallies[i].values, 0, values);
    VECTOR_OF(vstore)(tallies[i].steps, 0, found_at);
    EACH_COMPONENT(component) {
      const ulong column = start + i * FUSION_WIDTH + component;
      const Partial partial = PARTIAL(values[component], first + found_at[component] * stride);
      if (column < shape.s0)
        DELIVER(partial, row * shape.s0 + column, part, distance + column * output_strides.s0);
    }
  }
}

// Each row is one result, with `count` partials from the last launch. A team owns a part of them,
// and each member `run` consecutive ones.
kernel void finish(REDUCTION_PARAMETERS, global const Partial* earlier, ulong count, uint team_bits,
                   uint run) {
  const uint member = get_local_id(0) & ((1u << team_bits) - 1);
  const ulong task = get_global_id(0) >> team_bits;
  const ulong output = task / parts;
  const ulong part = task - output * parts;
  const ulong first = ((part << team_bits) + member) * run;
  const uint steps = task < tasks ? steps_before(count, first, 0, run) : 0;

  Partial partial = no_partial();
  UNROLLED(UNROLL_STEPS)
  for (uint step = 0; step < steps; ++step)
    partial = join(partial, earlier[output * count + first + step]);
  JOIN_TEAM(partial, member, team_bits);
  if (member == 0 && task < tasks) {
    DELIVER(partial, output, part,
            distance_of_row(index_of_row(output, shape, rank), output_strides, rank));
  }
}
