#pragma once

#include <weft/common/arithmetic.cl>
#include <weft/common/inline.cl>

#define PTX_TEXT(value) PTX_TEXT_EXPANDED(value)
#define PTX_TEXT_EXPANDED(value) #value

WEFT_INLINE uint ptx_shared_address(const local void* pointer) {
  return (size_t)pointer - EMULATED_SHARED_BASE;
}

#define PTX_SHARED_POINTER(T, address) ((local T*)(EMULATED_SHARED_BASE + (address)))

WEFT_INLINE uint ptx_swizzle(uint address, uint row_bytes) {
  return address ^ (address >> 3 & (row_bytes - 16));
}
