#include "source/cuda/builtins.hpp"

namespace weft::source::cuda {

// Compute capability 7.0 has everything that is supported, and keeps a file from choosing the
// asynchronous copies and warp reductions of later ones.
std::string_view runtime_header() {
  return R"(
#define __cplusplus 201703L
#define __CUDACC__ 1
#define __CUDA_ARCH__ 700
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
#define __LP64__ 1

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define NULL 0
#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807L - 1)
#define LLONG_MAX 9223372036854775807L
#define ULLONG_MAX 18446744073709551615UL
#define SIZE_MAX 18446744073709551615UL
#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807L - 1)
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#define UINT32_C(value) value##U
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define RAND_MAX 2147483647

#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define FLT_EPSILON 0x1p-23f
#define FLT_MANT_DIG 24
#define MAXFLOAT 0x1.fffffep127f
#define DBL_MANT_DIG 53
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52
#define INFINITY 1e999f
#define NAN (0.0f / 0.0f)
#define HUGE_VALF 1e999f
#define HUGE_VAL 1e999
#define __builtin_inff() 1e999f
#define __builtin_inf() 1e999
#define __builtin_huge_valf() 1e999f
#define __builtin_huge_val() 1e999
#define __builtin_nanf(payload) (0.0f / 0.0f)
#define __builtin_nan(payload) (0.0 / 0.0)
#define __builtin_nansf(payload) (0.0f / 0.0f)
#define __builtin_nans(payload) (0.0 / 0.0)
#define nanf(payload) (0.0f / 0.0f)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define CUDART_INF_F 1e999f
#define CUDART_NAN_F (0.0f / 0.0f)
#define CUDART_PI_F 3.141592654f
#define CUDART_INF 1e999
#define CUDART_NAN (0.0 / 0.0)
#define CUDART_PI 3.1415926535897931

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t, ssize_t;
typedef unsigned char uint8_t, u_int8_t, u_char;
typedef unsigned short uint16_t, u_int16_t, ushort;
typedef unsigned uint32_t, u_int32_t, uint;
typedef unsigned long uint64_t, u_int64_t, ulong, size_t, uintptr_t;

// Pointer jumping along the lanes of the mask, which may have gaps that a butterfly cannot cross.
#define __WEFT_REDUCE(name, T, combined) \
  __device__ T __reduce_##name##_sync(uint mask, T a) { \
    const uint present = __ballot_sync(mask, 1); \
    int next = __ffs(present & ~1u << __lane_id()) - 1; \
    for (int round = 0; round < 5; ++round) { \
      const T b = __shfl_sync(mask, a, next); \
      const int after = __shfl_sync(mask, next, next); \
      if (next >= 0) a = combined, next = after; \
    } \
    return __shfl_sync(mask, a, __ffs(present) - 1); \
  }
__WEFT_REDUCE(add, int, uint(a) + b)
__WEFT_REDUCE(min, int, min(a, b))
__WEFT_REDUCE(max, int, max(a, b))
__WEFT_REDUCE(add, uint, a + b)
__WEFT_REDUCE(min, uint, min(a, b))
__WEFT_REDUCE(max, uint, max(a, b))
__WEFT_REDUCE(and, uint, a & b)
__WEFT_REDUCE(or, uint, a | b)
__WEFT_REDUCE(xor, uint, a ^ b)
)";
}

}  // namespace weft::source::cuda
