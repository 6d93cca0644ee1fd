// A kernel's way to the emulator, and OpenCL C's work-item functions on top of it.
#include <opencl-c-base.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Inlined, so that the emulator can tell one use of an instruction from another by its address.
#define EMULATED static inline __attribute__((always_inline, overloadable))
#define OVERLOAD static inline __attribute__((overloadable))

// Suspends the work-item until the instruction is done. `d` is read as well as written.
void weft_emulate(constant char* instruction, void* d, const void* a, const void* b);

// As in work_item.hpp.
typedef struct {
  size_t local_id[3], local_size[3], group_id[3], groups[3];
  size_t lane, warp, warp_width;
} EmulatedPosition;

const EmulatedPosition* weft_emulated_position(void);

// The linker's marks around the uninitialised statics, which are the `local` variables.
extern constant char __bss_start[] __attribute__((visibility("hidden")));
extern constant char _end[] __attribute__((visibility("hidden")));

void weft_find_local_memory(size_t* bounds) {
  bounds[0] = (size_t)__bss_start;
  bounds[1] = (size_t)_end;
}

// Where the compiler's checks of alignment lead.
void weft_trap_misaligned(void) {
  weft_emulate("misaligned", 0, 0, 0);
}

EMULATED void barrier(cl_mem_fence_flags flags) {
  weft_emulate("barrier", 0, 0, 0);
}

// clang-format off
OVERLOAD void mem_fence(cl_mem_fence_flags flags) {}
OVERLOAD size_t get_local_id(uint d)    { return weft_emulated_position()->local_id[d]; }
OVERLOAD size_t get_local_size(uint d)  { return weft_emulated_position()->local_size[d]; }
OVERLOAD size_t get_group_id(uint d)    { return weft_emulated_position()->group_id[d]; }
OVERLOAD size_t get_num_groups(uint d)  { return weft_emulated_position()->groups[d]; }
OVERLOAD size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
OVERLOAD size_t get_global_id(uint d)   { return get_group_id(d) * get_local_size(d) + get_local_id(d); }
// clang-format on

// One word from each lane goes in, and one comes back.
EMULATED uint weft_exchange(constant char* instruction, uint a, uint b) {
  uint d;
  weft_emulate(instruction, &d, &a, &b);
  return d;
}

EMULATED ulong weft_vote(constant char* instruction, uint vote) {
  ulong votes;
  weft_emulate(instruction, &votes, &vote, 0);
  return votes;
}
