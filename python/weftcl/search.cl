// A binary search for each value among sorted numbers of the type T, in which NaNs come last.

static inline bool comes_before(T a, T b) {
  return a < b || (b != b && a == a);
}

// Each array is a whole buffer, with the offset of its first element.
kernel void search(global const T* sorted, ulong sorted_offset, ulong count, global const T* values,
                   ulong values_offset, int goes_right, global long* places) {
  const T value = values[values_offset + get_global_id(0)];
  ulong low = 0, high = count;
  while (low < high) {
    const ulong middle = low + (high - low) / 2;
    const T met = sorted[sorted_offset + middle];
    if (goes_right ? !comes_before(value, met) : comes_before(met, value))
      low = middle + 1;
    else
      high = middle;
  }
  places[get_global_id(0)] = low;
}
