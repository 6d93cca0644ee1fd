// Kernels whose faults the gate must find. A compiler leaves a size of 0 out of its report, so one
// that renamed a field would otherwise pass everything.

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

kernel void faultless(global float* x) {
  x[get_global_id(0)] *= 2;
}

// Its sums outnumber the registers, of which a group of this size leaves each work-item few.
kernel __attribute__((reqd_work_group_size(1024, 1, 1))) void spilling(global float* x,
                                                                       int rounds) {
  x += get_global_id(0);
  float sums[288] = {0};
  for (int round = 0; round < rounds; ++round) EACH(i, 288) sums[i] = sums[i] * x[round] + i;
  EACH(i, 288) x[1024 * i] = sums[i];
}

kernel void with_private_array(global int* x) {
  x += get_global_id(0);
  int table[1024];
  for (int i = 0; i < x[0]; ++i) table[i] = x[i];
  x[0] = table[x[1]];
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#if defined(__GFX9__)
typedef float4 Sums;
typedef half4 Operand;
#define MULTIPLY(a, sums) __builtin_amdgcn_mfma_f32_16x16x16f16(a, a, sums, 0, 0, 0)
#elif defined(__GFX11__)
typedef float8 Sums;
typedef half16 Operand;
#define MULTIPLY(a, sums) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, a, sums)
#elif defined(__GFX12__)
typedef float8 Sums;
typedef half8 Operand;
#define MULTIPLY(a, sums) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, a, sums)
#elif defined(cl_intel_subgroup_split_matrix_multiply_accumulate)  // Xe-HPG.
typedef float8 Sums;
typedef int8 Operand;
#define MULTIPLY(a, sums) intel_sub_group_f16_f16_matrix_mad_k16(a, a, sums)
#define SUB_GROUPS __attribute__((intel_reqd_sub_group_size(8)))
#else
typedef float8 Sums;
typedef int8 Operand;
#define MULTIPLY(a, sums) intel_sub_group_f16_f16_matrix_mad_k16(as_short8((a).lo), a, sums)
#define SUB_GROUPS __attribute__((intel_reqd_sub_group_size(16)))
#endif
#ifndef SUB_GROUPS
#define SUB_GROUPS
#endif

kernel SUB_GROUPS void multiplying_in_loop(global Sums* c, const global Operand* a, int rounds) {
  Sums sums = 0;
  for (int i = 0; i < rounds; ++i) sums = MULTIPLY(a[get_global_id(0) + 64 * i], sums);
  c[get_global_id(0)] = sums;
}

kernel SUB_GROUPS void multiplying_after_loop(global Sums* c, const global Operand* a, int rounds) {
  Sums sums = 0;
  for (int i = 0; i < rounds; ++i) sums += c[get_global_id(0) + 64 * i];
  c[get_global_id(0)] = MULTIPLY(a[get_global_id(0)], sums);
}
