// A block's threads are numbered along x first, and each 32 in that order make a warp.

WEFT_FUNCTION uint weft_threads(void) {
  return (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2));
}

WEFT_FUNCTION uint weft_thread(void) {
  return (uint)(get_local_id(0) +
                get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)));
}

WEFT_FUNCTION uint weft_lane(void) {
  return weft_thread() % 32;
}
