// Values that pass between the lanes of a sub-group without memory, in a one-dimensional work-group
// of any kernel. Every lane of the sub-group must make each call.
//
//   weft_sub_group_width()                   all sub-groups but the last have that many lanes
//   weft_sub_group_lane()                    the local id, modulo the width
//   weft_sub_group_shuffle(bits, lane)       the 32 bits of that lane; any, if there is none
//   weft_sub_group_shuffle_up(bits, delta)   of the lane so many below; `_down`, above
//   weft_sub_group_ballot(vote)              a bit for each of up to 64 lanes, set if it votes yes
//   weft_sub_group_barrier()                 orders the lanes' accesses to local and global memory
//
// OpenCL does not say which work-items share a sub-group. So the device's own are used only where
// they are known to hold consecutive ones, and WEFT_HAS_SUB_GROUPS is then 1. Elsewhere each
// work-item is a sub-group of its own. These macros change the choice:
//
//   WEFT_USE_PTX                  takes NVIDIA's warps. The group must be whole warps.
//   WEFT_CONSECUTIVE_SUB_GROUPS   vouches for those of any driver with cl_khr_subgroup_shuffle.
//   WEFT_NO_SUB_GROUPS            takes none.
#pragma once

// Clang claims cl_intel_subgroups for any SPIR target, so that alone says nothing of the device.
// PoCL's shuffles go through memory, between barriers of the whole group.
#if defined(WEFT_USE_PTX) || defined(WEFT_NO_SUB_GROUPS)
#elif defined(__AMDGCN__)
#if __has_builtin(__builtin_amdgcn_mov_dpp)  // From gfx8 on, as is ds_bpermute.
#define WEFT_SUB_GROUPS_AMD
#endif
#elif defined(cl_intel_subgroups) && defined(cl_intel_required_subgroup_size) && \
    !defined(POCL_DEVICE_ADDRESS_BITS)
#define WEFT_SUB_GROUPS_INTEL
#elif defined(cl_khr_subgroup_shuffle) && defined(WEFT_CONSECUTIVE_SUB_GROUPS)
#define WEFT_SUB_GROUPS_KHR
#endif

#if defined(WEFT_USE_PTX)

#include <weft/ptx/shuffle.cl>

#define WEFT_HAS_SUB_GROUPS 1
#define WEFT_MAX_SEGMENT PTX_WARP
#define weft_sub_group_width() ((uint)PTX_WARP)
#define weft_sub_group_shuffle ptx_shuffle_from
#define weft_sub_group_shuffle_up ptx_shuffle_up
#define weft_sub_group_shuffle_down ptx_shuffle_down
#define weft_sub_group_ballot(vote) ((ulong)ptx_ballot(vote))
#define weft_sub_group_barrier ptx_sync_warp

#elif defined(WEFT_SUB_GROUPS_AMD)

// A wave32, or half of a wave64: RDNA cannot shuffle between the halves. ROCm declares none of
// OpenCL's functions for sub-groups in OpenCL C 1.2.
#define WEFT_HAS_SUB_GROUPS 1
#define WEFT_MAX_SEGMENT 32
#define weft_sub_group_width() 32u

static inline uint weft_lane_in_wave(void) {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}

static inline uint weft_sub_group_shuffle(uint bits, uint lane) {
  return __builtin_amdgcn_ds_bpermute(4 * ((weft_lane_in_wave() & 32) + lane % 32), bits);
}

// Unlike the ballot builtins, this comparison is the same in both sizes of wave.
static inline ulong weft_sub_group_ballot(bool vote) {
  enum { llvm_not_equal = 33 };
  return (uint)(__builtin_amdgcn_uicmp(vote, 0, llvm_not_equal) >> (weft_lane_in_wave() & 32));
}

static inline void weft_sub_group_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#elif defined(WEFT_SUB_GROUPS_INTEL) || defined(WEFT_SUB_GROUPS_KHR)

// In OpenCL C 1.2, Rusticl declares the extensions to sub-groups, but not what they extend.
#if !defined(cl_intel_subgroups) && !defined(cl_khr_subgroups) && !defined(__opencl_c_subgroups)
#define WEFT_BUILT_IN __attribute__((overloadable, convergent))
WEFT_BUILT_IN uint get_max_sub_group_size(void);
WEFT_BUILT_IN uint get_sub_group_size(void);
WEFT_BUILT_IN uint get_sub_group_local_id(void);
WEFT_BUILT_IN void sub_group_barrier(cl_mem_fence_flags flags);
#ifndef cl_khr_subgroup_ballot
WEFT_BUILT_IN ulong sub_group_reduce_add(ulong value);
#endif
#endif

#define WEFT_HAS_SUB_GROUPS 1
#define WEFT_MAX_SEGMENT 64
#define weft_sub_group_width() get_max_sub_group_size()
#define weft_sub_group_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// A driver may take the lane for an index into an array.
static inline uint weft_sub_group_shuffle(uint bits, uint lane) {
#ifdef WEFT_SUB_GROUPS_INTEL
  return intel_sub_group_shuffle(bits, min(lane, get_sub_group_size() - 1));
#else
  return sub_group_shuffle(bits, min(lane, get_sub_group_size() - 1));
#endif
}

static inline ulong weft_sub_group_ballot(bool vote) {
#ifdef cl_khr_subgroup_ballot
  const uint4 votes = sub_group_ballot(vote);
  return upsample(votes.y, votes.x);
#else
  return sub_group_reduce_add((ulong)vote << get_sub_group_local_id());
#endif
}

#else

#define WEFT_HAS_SUB_GROUPS 0
#define WEFT_MAX_SEGMENT 1
#define weft_sub_group_width() 1u
#define weft_sub_group_ballot(vote) ((ulong)(bool)(vote))
#define weft_sub_group_barrier() ((void)0)

static inline uint weft_sub_group_shuffle(uint bits, uint lane) {
  return bits;
}

#endif

#define weft_sub_group_lane() ((uint)get_local_id(0) % weft_sub_group_width())

#ifndef WEFT_USE_PTX
static inline uint weft_sub_group_shuffle_up(uint bits, uint delta) {
  return weft_sub_group_shuffle(bits, weft_sub_group_lane() - delta);
}

static inline uint weft_sub_group_shuffle_down(uint bits, uint delta) {
  return weft_sub_group_shuffle(bits, weft_sub_group_lane() + delta);
}
#endif

// Intel's compiler keeps a vector in registers only if it is taken apart as a vector.
#ifdef WEFT_SUB_GROUPS_INTEL
#define WEFT_MOVES_IN_QUADS(T) (sizeof(T) % 16 == 0)
#else
#define WEFT_MOVES_IN_QUADS(T) 0
#endif

// Sets `result` to what one of the shuffles makes of a value of any type T, word by word.
#define WEFT_SHUFFLE(T, result, shuffle, value, operand)                                 \
  do {                                                                                   \
    if (WEFT_MOVES_IN_QUADS(T)) {                                                        \
      WEFT_SHUFFLE_PARTS(T, uint4, WEFT_SHUFFLE_QUAD, result, shuffle, value, operand);  \
    } else {                                                                             \
      WEFT_SHUFFLE_PARTS(T, uint, WEFT_SHUFFLE_SINGLE, result, shuffle, value, operand); \
    }                                                                                    \
  } while (0)

#define WEFT_SHUFFLE_SINGLE(shuffle, word, operand) shuffle(word, operand)
#define WEFT_SHUFFLE_QUAD(shuffle, quad, operand)                                       \
  (uint4)(shuffle(quad.x, operand), shuffle(quad.y, operand), shuffle(quad.z, operand), \
          shuffle(quad.w, operand))
#define WEFT_SHUFFLE_PARTS(T, Part, move, result, shuffle, value, operand)                    \
  union {                                                                                     \
    T whole;                                                                                  \
    Part parts[(sizeof(T) - 1) / sizeof(Part) + 1];                                           \
  } moving;                                                                                   \
  moving.whole = (value);                                                                     \
  _Pragma("unroll") for (uint word = 0; word < sizeof(moving.parts) / sizeof(Part); ++word) { \
    const Part own_part = moving.parts[word];                                                 \
    moving.parts[word] = move(shuffle, own_part, operand);                                    \
  }                                                                                           \
  (result) = moving.whole

// Without a negation, which would keep the planner from bounding the indices that follow from it.
#define WEFT_LOWEST_BIT(bits) ((bits) ^ ((bits) & ((bits)-1)))

// A tree of shuffles works on segments of this many lanes: the largest power of two that divides
// the width, up to WEFT_MAX_SEGMENT. On any GPU that is a sub-group.
#define weft_segment_width() WEFT_LOWEST_BIT(weft_sub_group_width() | WEFT_MAX_SEGMENT)

// Whether the group is whole segments, and so few that one has a lane for each.
#if defined(WEFT_USE_PTX) || !WEFT_HAS_SUB_GROUPS
#define weft_is_two_levels() WEFT_HAS_SUB_GROUPS
#else
static inline bool weft_is_two_levels(void) {
  const uint width = weft_sub_group_width(), items = get_local_size(0);
  return width == weft_segment_width() && items % width == 0 && items <= width * width;
}
#endif
