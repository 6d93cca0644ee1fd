// The start of every translated CUDA program. The translator has defined WEFT_CUDA_PTX as the
// compute capability, such as 75, or as 0 without PTX, and WEFT_CUDA_FP64 as 0 or 1. It adds those
// files of this folder that the program needs.

#if WEFT_CUDA_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Every function but a kernel. Were one left standing, the optimiser might write the address of a
// kernel's local variable into it, and some drivers give each group its own copy of such a variable
// only where the kernel itself refers to it.
#define WEFT_FUNCTION static inline __attribute__((always_inline))
