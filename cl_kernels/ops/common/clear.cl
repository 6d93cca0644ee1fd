// Zeroes a plan's scratch. Each work-item owns one word.
kernel void clear(global uint* words, ulong count) {
  if (get_global_id(0) < count) words[get_global_id(0)] = 0;
}
