// What the tile primitives have in common. They name local memory by its 32-bit address in PTX's
// shared state space, and keep tiles in it swizzled.
#pragma once

#include <weft/common/arithmetic.cl>
#include <weft/common/inline.cl>

// A macro's value as a string, for an instruction's name or a constant operand.
#define PTX_TEXT(value) PTX_TEXT_EXPANDED(value)
#define PTX_TEXT_EXPANDED(value) #value

// On NVIDIA a pointer to local memory is such an address.
WEFT_INLINE uint ptx_shared_address(const local void* pointer) {
  return (uint)(size_t)pointer;
}

#define PTX_SHARED_POINTER(T, address) ((local T*)(size_t)(address))

// Where a byte of a tile really lies, if its rows have `row_bytes` (32, 64 or 128) and it starts at
// a multiple of eight rows. The 16-byte pieces of each row change places, so that the same piece of
// eight rows covers all the memory banks. The copy engine and wgmma do the same by themselves.
WEFT_INLINE uint ptx_swizzle(uint address, uint row_bytes) {
  return address ^ (address >> 3 & (row_bytes - 16));
}

// Waits for `items` work-items, in whole warps, at one of the barriers 1 to 15, and orders their
// accesses to local memory. Barrier 0 is OpenCL's.
WEFT_INLINE void ptx_sync_named(uint name, uint items) {
  asm volatile("bar.sync %0, %1;" : : "r"(name), "r"(items) : "memory");
}

// Counts among those work-items, but does not wait.
WEFT_INLINE void ptx_arrive_named(uint name, uint items) {
  asm volatile("bar.arrive %0, %1;" : : "r"(name), "r"(items) : "memory");
}
