// Notes for each tile whether the mask shows keys in it, hides keys, or both (masks.cl). A group
// takes one tile, with its work-items along the keys. Where the mask is broadcast over sequences,
// heads or queries, so is the summary.

#include "masks.cl"

typedef struct {
  uint stacks, row_tiles, key_tiles;  // Of one sequence.
} SummarySizes;

kernel void attention_summarise_mask(JOB_PARAMETERS, SummarySizes summary) {
  local uint found;
  if (get_local_id(0) == 0) found = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint number = get_group_id(0);
  const uint first_key = take_digit(&number, summary.key_tiles) * sizes.tile_keys;
  const uint first_row = take_digit(&number, summary.row_tiles) * sizes.tile_rows;
  const uint first_head = take_digit(&number, summary.stacks) * sizes.bundle;
  const uint first_query = first_row / sizes.bundle;
  const uint end_query =
      min(WEFT_CEIL_DIV(first_row + sizes.tile_rows, sizes.bundle), sizes.queries);
  const TensorStrides strides = sizes.mask_strides;
  const uint heads = strides.head == 0 ? 1 : sizes.bundle;
  const uint queries = strides.row == 0 ? 1 : end_query - first_query;
  const uint keys = min(sizes.tile_keys, sizes.keys - first_key);
  mask += mask_offset + number * strides.batch + first_head * strides.head +
          first_query * strides.row + first_key * strides.column;

  uint own = 0;
  for (uint head = 0; head < heads; ++head) {
    for (uint key = get_local_id(0); key < keys; key += get_local_size(0)) {
      const global uchar* column = mask + head * strides.head + key * strides.column;
#pragma unroll 8
      for (uint query = 0; query < queries; ++query)
        own |= column[query * strides.row] ? SHOWS_KEYS : HIDES_KEYS;
    }
  }
  atomic_or(&found, own);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) mask_summary[get_group_id(0)] = found;
}
