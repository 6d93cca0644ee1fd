// output = formula. Each row is cut into vectors of FUSION_WIDTH elements, of which the last may be
// partial. The vectors are numbered row by row within strips that are `strip` vectors wide. Usually
// one strip holds whole rows; narrow ones keep the lines of a transposed input in the cache.
//
// The output may be an input, so nothing is `restrict`.
#include <weft/common/work_group.cl>
#include <weft/ops/common/folded_grid.cl>
#include <weft/ops/common/fusion.cl>

#define EVALUATE_PARAMETERS                                                               \
  FUSION_PARAMETERS, global WEFT_STORED(FORMULA_TYPE) * output, ulong offset, ulong rows, \
      ulong strip, ulong vectors

typedef WEFT_STORED(FORMULA_TYPE) Stored;

WEFT_INLINE void write_vector(global Stored* output, ulong place, ulong stride, Values values,
                              uint components, bool is_packed, bool streams) {
  const VECTOR_OF(WEFT_STORED(FORMULA_TYPE)) stored =
      WEFT_NARROW(FORMULA_TYPE, FUSION_WIDTH, values);
  if (is_packed || IS_WHOLE(place, stride, components)) {
    global OUTPUT_CARRIER* whole = (global OUTPUT_CARRIER*)(output + place);
    if (!FUSION_FOR_CPU)
      *whole = AS(OUTPUT_CARRIER)(stored);
    else if (streams && (size_t)(output + place) % sizeof stored == 0)
      WEFT_STREAM(AS(OUTPUT_CARRIER)(stored), whole);
    else
      VECTOR_OF(vstore)(stored, 0, output + place);
    return;
  }
  Stored each[FUSION_WIDTH];
  VECTOR_OF(vstore)(stored, 0, each);
  EACH_COMPONENT(component) {
    if (component < components) output[place + component * stride] = each[component];
  }
}

// Evaluates vectors from number `first` on: at most `most`, and all in one row. Gives how many.
WEFT_INLINE uint evaluate_in_row(Inputs* inputs, ulong8 shape, global Stored* output, ulong offset,
                                 ulong8 strides, ulong rows, ulong strip, ulong first, uint most,
                                 bool streams) {
  ulong row = first / strip;
  ulong vector = first - row * strip;
  const uint count = most == 1 ? 1 : min(strip - vector, (ulong)most);
  if (row >= rows) {
    const ulong strips_before = row / rows;
    row -= strips_before * rows;
    vector += strips_before * strip;
  }
  const ulong8 index = index_of_row(row, shape, inputs->rank);
  go_to_row(inputs, index);
  offset += distance_of_row(index, strides, inputs->rank);

  ulong column = vector * FUSION_WIDTH;
  for (uint i = 0; i < count && column < shape.s0; ++i, column += FUSION_WIDTH) {
    const uint components = components_at(column, shape);
    write_vector(output, offset + column * strides.s0, strides.s0,
                 formula_at(inputs, column, 0, components, false), components, false, streams);
  }
  return count;
}

#if FUSION_FOR_CPU

// Each work-item owns `run` consecutive vectors. If `is_large`, it writes them past the caches,
// unless it has just read them.
kernel void evaluate_runs(EVALUATE_PARAMETERS, uint run, int is_large) {
  WEFT_ONE_WIDE();
  Inputs inputs = INPUTS;
#define IS_NOT_OUTPUT(n, type, Carrier) &&(global const void*)input_##n != output
  const bool streams = is_large EACH_INPUT(IS_NOT_OUTPUT);
  ulong next = get_global_id(0) * run;
  const ulong end = min(next + run, vectors);
  while (next < end) {
    next += evaluate_in_row(&inputs, shape, output, offset, output_strides, rows, strip, next,
                            end - next, streams);
  }
}

#else

#include "wrapping.cl"

// Each work-item owns one vector. The first `packed` are whole and in row 0, for every operand.
kernel void evaluate_vectors(EVALUATE_PARAMETERS, ulong packed) {
  Inputs inputs = INPUTS;
  const ulong mine = weft_item_number();
  if (mine < packed) {
    write_vector(output, offset + mine * FUSION_WIDTH, 1,
                 formula_at(&inputs, mine * FUSION_WIDTH, 0, FUSION_WIDTH, true), FUSION_WIDTH,
                 true, false);
  } else if (mine < vectors) {
    evaluate_in_row(&inputs, shape, output, offset, output_strides, rows, strip, mine, 1, false);
  }
}

// For rows that are not whole vectors. Each work-item owns one vector of all the `count` elements.
kernel void evaluate_wrapped(EVALUATE_PARAMETERS, uint count) {
  const Inputs inputs = INPUTS;
  if (weft_item_number() >= vectors) return;
  const uint first = weft_item_number() * FUSION_WIDTH;
  const uint components = min(count - first, (uint)FUSION_WIDTH);
  write_vector(output, offset + first, 1,
               wrapped_formula_at(&inputs, shape, output_strides, first, components), components,
               false, false);
}

#endif
