// Two ways round faults of PoCL 7's compiler, which any kernel may include.
#pragma once

#include <weft/common/intel_gpu.cl>

// Loads a value that is kept past a barrier, after which its place is written again. A plain load
// may be repeated where the value is used. The compilers for AMD's and Intel's GPUs have no such
// fault, and would copy a volatile struct through scratch memory.
#if defined(__AMDGCN__) || WEFT_ON_INTEL_GPU
#define WEFT_LOAD_NOW(T, pointer) (*(local T*)(pointer))
#else
#define WEFT_LOAD_NOW(T, pointer) (*(volatile local T*)(pointer))
#endif

// The first statement of a kernel whose groups are one work-item wide, and which has no barrier.
// Without it, parts of the kernel may run for a second work-item.
#define WEFT_ONE_WIDE() \
  if (get_local_id(0) > 0) return
