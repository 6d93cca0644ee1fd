// Draws a token from each row's k candidates. If IS_SORTED, the largest logit is first. Otherwise
// they are the whole row as it lies, and the nucleus is all of them.
//
// A group owns a row, and each work-item sums the weights of a slice of it. The first then walks
// the slices' sums twice: to the end of the nucleus, and to where the random number falls.
//
// Defines: TYPE, TOKEN, IS_SORTED and GROUP_SIZE.
#include <weft/common/philox.cl>
#include <weft/common/vectors.cl>
#include <weft/ops/common/walk.cl>

typedef struct {
  global const WEFT_STORED(TYPE) * logits;
  WEFT_VALUE(TYPE) top;
  uint count, slice;
  float sharpness;
} Candidates;

// Against the largest. What is NaN weighs nothing.
WEFT_INLINE float weight_of(const Candidates* candidates, uint i) {
  const WEFT_VALUE(TYPE) top = candidates->top, logit = WEFT_LOAD(TYPE, candidates->logits + i);
  const float exponent = logit == top ? 0 : (float)(logit - top) * candidates->sharpness;
  return exponent <= 0 ? exp(exponent) : 0;
}

typedef struct {
  uint index;
  float sum;
} Reached;

// The first candidate with which the weights add up to `wanted`, or else the last that weighs
// anything.
WEFT_INLINE Reached reach(const Candidates* candidates, local const float* sums, float wanted) {
  float before = 0;
  uint slice = 0;
  float after = 0;
  for (uint i = 0; i < GROUP_SIZE && (after == 0 || after < wanted); ++i) {
    if (sums[i] == 0) continue;
    slice = i;
    before = after;
    after += sums[i];
  }
  Reached reached = {slice * candidates->slice, before};
  const uint end = min((slice + 1) * candidates->slice, candidates->count);
  float within = 0;
  for (uint i = reached.index; i < end; ++i) {
    const float weight = weight_of(candidates, i);
    if (weight == 0) continue;
    within += weight;
    reached.index = i;
    reached.sum = before + within;
    if (reached.sum >= wanted) break;
  }
  return reached;
}

// The walk is over the tokens, in row-major order. `step` may be null. The likeliest logits and
// their tokens are k of each row if IS_SORTED, and else one.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void pick_tokens(
    WEFT_WALK_PARAMETERS, ulong rows, uint k, global const WEFT_STORED(TYPE) * logits,
    ulong logits_offset, global const WEFT_STORED(TYPE) * likeliest,
    global const uint* likeliest_tokens, float sharpness, float top_p, ulong seed, ulong stream,
    global const uint* step, ulong step_offset, global TOKEN* tokens, ulong tokens_offset) {
  local float sums[GROUP_SIZE];
  const ulong row = min((ulong)weft_group_number(), rows - 1);
  const ulong first = IS_SORTED ? row * k : row;
  const Candidates candidates = {logits + logits_offset + row * k,
                                 WEFT_LOAD(TYPE, likeliest + first), k,
                                 WEFT_CEIL_DIV(k, GROUP_SIZE), sharpness};
  const uint item = get_local_id(0);
  float sum = 0;
  for (uint i = item * candidates.slice; i < min((item + 1) * candidates.slice, k); ++i)
    sum += weight_of(&candidates, i);
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item > 0 || weft_group_number() >= rows) return;

  float total = 0;
  for (uint i = 0; i < GROUP_SIZE; ++i) total += sums[i];
  Reached nucleus = {k - 1, total};
  if (IS_SORTED) nucleus = reach(&candidates, sums, top_p * total);
  const uint bits = weft_philox(seed, stream + (step ? step[step_offset] : 0), row).x;
  const Reached drawn = reach(&candidates, sums, ((bits >> 8) + 1) * 0x1p-24f * nucleus.sum);
  const uint index = min(drawn.index, nucleus.index);
  tokens[tokens_offset + weft_block(row, 1, 1, WEFT_WALK).to] =
      isnan(candidates.top) ? likeliest_tokens[first]
      : IS_SORTED           ? likeliest_tokens[first + index]
                            : index;
}
