// Put before a program whose range runs in pieces, this makes the work-item functions show a single
// launch in groups of one.
//
// Along each dimension, a piece's global offset tells where it lies. An even offset is a true one,
// and the piece ends where the range does. An odd one, 2 * r + 1, marks a piece that starts at 0
// and leaves r work-items to others.

size_t weft_shown_id(uint d) {
  const size_t offset = get_global_offset(d);
  return get_global_id(d) - offset * (offset & 1);
}

size_t weft_shown_size(uint d) {
  const size_t offset = get_global_offset(d);
  // Unlike get_global_size, this product has 64 bits on every driver.
  return get_num_groups(d) * get_local_size(d) + (offset >> (offset & 1));
}

size_t weft_shown_linear_id(void) {
  return (weft_shown_id(2) * weft_shown_size(1) + weft_shown_id(1)) * weft_shown_size(0) +
         weft_shown_id(0);
}

size_t weft_shown_zero(uint d) {
  return 0 * d;
}
size_t weft_shown_one(uint d) {
  return 0 * d + 1;
}
size_t weft_shown_local_linear_id(void) {
  return 0;
}

// Some drivers have macros of these names.
#undef get_global_id
#undef get_global_size
#undef get_global_offset
#undef get_global_linear_id
#undef get_group_id
#undef get_num_groups
#undef get_local_id
#undef get_local_size
#undef get_enqueued_local_size
#undef get_local_linear_id

#define get_global_id weft_shown_id
#define get_global_size weft_shown_size
#define get_global_offset weft_shown_zero
#define get_global_linear_id weft_shown_linear_id
#define get_group_id weft_shown_id
#define get_num_groups weft_shown_size
#define get_local_id weft_shown_zero
#define get_local_size weft_shown_one
#define get_enqueued_local_size weft_shown_one
#define get_local_linear_id weft_shown_local_linear_id

#line 1
