#include "source/cuda/preprocess.hpp"

namespace weft::source::cuda {

// Types have the layout of x86-64 Linux wherever Weft runs, so the host compiler is GCC for that.
// `linux` and `unix` stay free as names, and __SIZEOF_INT128__ would promise a type that is
// missing.
std::string_view compiler_header() {
  return R"header(
#define __NVCC__ 1
#define __CUDACC_VER_BUILD__ 0
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __GNUC__ 12
#define __GNUG__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define _GNU_SOURCE 1

#define __linux__ 1
#define __linux 1
#define __gnu_linux__ 1
#define __unix__ 1
#define __unix 1
#define __ELF__ 1
#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __amd64 1
#define __SSE__ 1
#define __SSE2__ 1
#define _LP64 1

#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER __LITTLE_ENDIAN
#define __WORDSIZE 64
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __INTPTR_TYPE__ long
#define __UINTPTR_TYPE__ unsigned long
#define __SCHAR_MAX__ 0x7f
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __SIZE_MAX__ 0xffffffffffffffffUL
#define __FLT_MIN__ 0x1p-126f
#define __FLT_MAX__ 0x1.fffffep127f
#define __FLT_EPSILON__ 0x1p-23f
#define __DBL_MIN__ 0x1p-1022
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_EPSILON__ 0x1p-52

#define typeof __typeof__
#define __typeof __typeof__
#define __volatile__ volatile
#define __builtin_expect(value, expected) ((long)(value))
#define __builtin_assume(truth) ((void)0)
#define __builtin_assume_aligned(pointer, ...) ((void*)(pointer))
#define __builtin_unreachable() ((void)0)
#define __has_attribute(name) 0
#define __has_cpp_attribute(name) 0
#define __has_builtin(name) 0

#define __trap() __weft_trap("__trap() was called")
#define __builtin_trap() __trap()
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __weft_trap("assertion `" #__VA_ARGS__ "` failed"))
)header";
}

}  // namespace weft::source::cuda
