// Intel's extensions for sub-groups. intel.cpp carries them out.

#define cl_intel_subgroup_matrix_multiply_accumulate 1
#define cl_intel_required_subgroup_size 1

#define INTEL_DPAS(type, A, width)                                                          \
  EMULATED float8 intel_sub_group_##type##_##type##_matrix_mad_k16(A a, int8 b, float8 c) { \
    weft_emulate("dpas." #type ".simd" #width, &c, &a, &b);                                 \
    return c;                                                                               \
  }

INTEL_DPAS(f16, int8, 8)
INTEL_DPAS(bf16, int8, 8)
INTEL_DPAS(f16, short8, 16)
INTEL_DPAS(bf16, short8, 16)

#define INTEL_SHUFFLES(T)                                                    \
  EMULATED T intel_sub_group_shuffle(T value, uint lane) {                   \
    return as_##T(weft_exchange("sub_group_shuffle", as_uint(value), lane)); \
  }                                                                          \
  EMULATED T intel_sub_group_shuffle_xor(T value, uint mask) {               \
    return intel_sub_group_shuffle(value, get_sub_group_local_id() ^ mask);  \
  }                                                                          \
  EMULATED T sub_group_broadcast(T value, uint lane) {                       \
    return intel_sub_group_shuffle(value, lane);                             \
  }

// clang-format off
OVERLOAD uint get_sub_group_local_id(void) { return weft_emulated_position()->lane; }
OVERLOAD uint get_sub_group_id(void)       { return weft_emulated_position()->warp; }
OVERLOAD uint get_max_sub_group_size(void) { return weft_emulated_position()->warp_width; }
// clang-format on

INTEL_SHUFFLES(int)
INTEL_SHUFFLES(uint)
INTEL_SHUFFLES(float)

EMULATED int sub_group_any(int vote) {
  return weft_vote("sub_group_ballot", vote != 0) != 0;
}

EMULATED int sub_group_all(int vote) {
  return !sub_group_any(!vote);
}

EMULATED void sub_group_barrier(cl_mem_fence_flags flags) {
  weft_emulate("sub_group_barrier", 0, 0, 0);
}
