// weft_device_fence() orders a work-item's accesses to memory as the whole device sees them, like
// CUDA's __threadfence. mem_fence orders them only as its work-group does.
//
//   results[group] = sum;
//   weft_device_fence();
//   atomic_inc(finished);
//
// The translators paste this file into their output, where `#pragma once` has no meaning.
#ifndef WEFT_COMMON_FENCE_CL
#define WEFT_COMMON_FENCE_CL

static inline __attribute__((always_inline)) void weft_device_fence(void) {
#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__)
  __asm__ volatile("membar.gl;" : : : "memory");
#elif defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__) || defined(__AMDGCN__))
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#elif __OPENCL_C_VERSION__ == 200 ||                                           \
    (__OPENCL_C_VERSION__ > 200 && defined(__opencl_c_atomic_order_seq_cst) && \
     defined(__opencl_c_atomic_scope_device))
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst,
                         memory_scope_device);
#elif __OPENCL_VERSION__ >= 200 && defined(__OPENCL_MEMORY_SCOPE_DEVICE)
  // The device's library has the function, though this version of the language does not declare it.
  void weft_work_item_fence(uint flags, int order, int scope) __asm__(
      "_Z22atomic_work_item_fencej12memory_order12memory_scope");
  weft_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, __ATOMIC_SEQ_CST,
                       __OPENCL_MEMORY_SCOPE_DEVICE);
#else
  // OpenCL 1.2 has no scopes: its fence commits all earlier accesses to memory.
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

#endif
