// What it takes to keep values in registers under the compiler for Intel's GPUs.
#pragma once

// Of Intel's extensions, this is one that neither its CPU runtime nor Clang's SPIR targets claim.
#ifdef cl_intel_driver_diagnostics
#define WEFT_ON_INTEL_GPU 1
#else
#define WEFT_ON_INTEL_GPU 0
#endif

// For a kernel whose work-items need more than 64 registers. The compiler would rather spill a few
// than halve its sub-groups of 32. Where 16 is the least size, as on the GPUs with this extension,
// asking for that gives each work-item 128.
#if WEFT_ON_INTEL_GPU && defined(cl_intel_subgroup_2d_block_io)
#define WEFT_MANY_REGISTERS __attribute__((intel_reqd_sub_group_size(16)))
#else
#define WEFT_MANY_REGISTERS
#endif
