#include "source/cuda/builtins.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace weft::source::cuda {
namespace {

constexpr auto in_intrinsics = Support::intrinsics;
constexpr auto in_atomics = Support::atomics;
constexpr auto in_warp = Support::warp;
constexpr auto per_thread = Cooperation::varying;
constexpr auto by_exchange = Cooperation::exchange;

const auto builtin_table = std::to_array<Builtin>({
    {"acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs "
     "floor lgamma log log10 log1p log2 logb rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma "
     "trunc",
     "RR", "$F($*)"},
    {"atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", "RRR", "$F($*)"},
    {"fma", "RRRR", "fma($*)"},
    {"nearbyint", "RR", "rint($0)"},
    {"rcbrt", "RR", "(1 / cbrt($0))"},
    {"rhypot", "RRR", "(1 / hypot($*))"},
    {"norm3d", "RRRR", "hypot(hypot($0, $1), $2)"},
    {"rnorm3d", "RRRR", "(1 / hypot(hypot($0, $1), $2))"},
    {"norm4d", "RRRRR", "hypot(hypot($0, $1), hypot($2, $3))"},
    {"normcdf", "RR", "(erfc($0 * -sqrt(($T)0.5f)) / 2)"},
    {"fdivide", "RRR", "($0 / $1)"},
    {"ldexp scalbn", "RRi", "ldexp($*)"},
    {"ilogb", "iR", "ilogb($0)"},
    {"frexp", "RRI", "frexp($*)"},
    {"modf", "RRQ", "modf($*)"},
    {"remquo", "RRRI", "remquo($*)"},
    {"sincos __sincos", "vRQQ", "((void)(*$1 = sincos($0, $2)))"},
    {"lrint llrint", "lR", "convert_long_sat_rte($0)"},
    {"lround llround", "lR", "convert_long_sat(round($0))"},
    {"isnan isinf isfinite signbit", "bR", "($F($0) != 0)"},
    {"min max", "NNN", "weft_$F_$T($*)", in_intrinsics},
    {"abs", "NN", "weft_abs_$T($0)", in_intrinsics},
    {"labs llabs", "ll", "weft_abs_long($0)", in_intrinsics},
    {"umin", "uuu", "min($*)"},
    {"umax", "uuu", "max($*)"},
    {"llmin", "lll", "min($*)"},
    {"llmax", "lll", "max($*)"},
    {"ullmin", "mmm", "min($*)"},
    {"ullmax", "mmm", "max($*)"},

    {"__expf", "ff", "native_exp($0)"},
    {"__exp10f", "ff", "native_exp10($0)"},
    {"__logf", "ff", "native_log($0)"},
    {"__log2f", "ff", "native_log2($0)"},
    {"__log10f", "ff", "native_log10($0)"},
    {"__sinf", "ff", "native_sin($0)"},
    {"__cosf", "ff", "native_cos($0)"},
    {"__tanf", "ff", "native_tan($0)"},
    {"__tanhf", "ff", "tanh($0)"},
    {"__powf", "fff", "native_powr($*)"},
    {"__fdividef", "fff", "native_divide($*)"},
    {"__saturatef", "ff", "fmin(fmax($0, 0.0f), 1.0f)"},
    {"__fadd_rn", "fff", "weft_add_float($*)", in_intrinsics},
    {"__fsub_rn", "fff", "weft_add_float($0, -$1)", in_intrinsics},
    {"__fmul_rn", "fff", "weft_multiply_float($*)", in_intrinsics},
    {"__fdiv_rn", "fff", "($0 / $1)"},
    {"__frcp_rn", "ff", "(1 / $0)"},
    {"__fsqrt_rn", "ff", "sqrt($0)"},
    {"__frsqrt_rn", "ff", "rsqrt($0)"},
    {"__fmaf_rn", "ffff", "fma($*)"},
    {"__dadd_rn", "ddd", "weft_add_double($*)", in_intrinsics},
    {"__dsub_rn", "ddd", "weft_add_double($0, -$1)", in_intrinsics},
    {"__dmul_rn", "ddd", "weft_multiply_double($*)", in_intrinsics},
    {"__ddiv_rn", "ddd", "($0 / $1)"},
    {"__drcp_rn", "dd", "(1 / $0)"},
    {"__dsqrt_rn", "dd", "sqrt($0)"},
    {"__fma_rn", "dddd", "fma($*)"},

    {"__float_as_int", "if", "as_int($0)"},
    {"__float_as_uint", "uf", "as_uint($0)"},
    {"__int_as_float", "fi", "as_float($0)"},
    {"__uint_as_float", "fu", "as_float($0)"},
    {"__double_as_longlong", "ld", "as_long($0)"},
    {"__longlong_as_double", "dl", "as_double($0)"},
    {"__double2loint", "id", "((int)as_long($0))"},
    {"__double2hiint", "id", "((int)(as_long($0) >> 32))"},
    {"__hiloint2double", "duu", "as_double(upsample($*))"},

    {"__popc", "iu", "((int)popcount($0))"},
    {"__popcll", "im", "((int)popcount($0))"},
    {"__clz", "iu", "((int)clz($0))"},
    {"__clzll", "im", "((int)clz($0))"},
    {"__ffs", "iu", "weft_first_set_uint($0)", in_intrinsics},
    {"__ffsll", "im", "weft_first_set_ulong($0)", in_intrinsics},
    {"__brev", "uu", "weft_reverse_bits_uint($0)", in_intrinsics},
    {"__brevll", "mm", "weft_reverse_bits_ulong($0)", in_intrinsics},
    {"__byte_perm", "uuuu", "weft_permute_bytes($*)", in_intrinsics},
    {"__funnelshift_l", "uuuu", "((uint)(upsample($1, $0) << ($2 & 31) >> 32))"},
    {"__funnelshift_lc", "uuuu", "((uint)(upsample($1, $0) << min($2, 32U) >> 32))"},
    {"__funnelshift_r", "uuuu", "((uint)(upsample($1, $0) >> ($2 & 31)))"},
    {"__funnelshift_rc", "uuuu", "((uint)(upsample($1, $0) >> min($2, 32U)))"},
    {"__mul24", "iuu", "((int)((uint)((int)($0 << 8) >> 8) * (uint)((int)($1 << 8) >> 8)))"},
    {"__umul24", "uuu", "(($0 & 0xffffff) * ($1 & 0xffffff))"},
    {"__mulhi", "iii", "mul_hi($*)"},
    {"__umulhi", "uuu", "mul_hi($*)"},
    {"__mul64hi", "lll", "mul_hi($*)"},
    {"__umul64hi", "mmm", "mul_hi($*)"},
    {"__sad", "uiiu", "(abs_diff($0, $1) + $2)"},
    {"__usad", "uuuu", "(abs_diff($0, $1) + $2)"},
    {"__hadd", "iii", "hadd($*)"},
    {"__uhadd", "uuu", "hadd($*)"},
    {"__rhadd", "iii", "rhadd($*)"},
    {"__urhadd", "uuu", "rhadd($*)"},

    {"__ldg __ldca __ldcg __ldcs __ldlu", "TP", "(*$0)", {}, per_thread},
    {"__stwb __stcg __stcs __stwt", "vPT", "((void)(*$0 = $1))"},
    {"memcpy __builtin_memcpy", "vppm", "weft_copy_to_$S_from_$s($*)", in_intrinsics, per_thread},
    {"memset __builtin_memset", "vpim", "weft_fill_$S($*)", in_intrinsics, per_thread},
    {"__builtin_expect", "lll", "$0"},
    {"__builtin_assume __assume", "vb", "((void)0)"},

    {"atomicAdd unsafeAtomicAdd", "TAT", "weft_atomic_add_$S_$T($*)", in_atomics, per_thread},
    {"atomicSub", "TAT", "weft_atomic_add_$S_$T($0, -$1)", in_atomics, per_thread},
    {"atomicExch", "TAT", "weft_atomic_xchg_$S_$T($*)", in_atomics, per_thread},
    {"atomicMin", "TAT", "weft_atomic_min_$S_$T($*)", in_atomics, per_thread},
    {"atomicMax", "TAT", "weft_atomic_max_$S_$T($*)", in_atomics, per_thread},
    {"atomicAnd", "TBT", "weft_atomic_and_$S_$T($*)", in_atomics, per_thread},
    {"atomicOr", "TBT", "weft_atomic_or_$S_$T($*)", in_atomics, per_thread},
    {"atomicXor", "TBT", "weft_atomic_xor_$S_$T($*)", in_atomics, per_thread},
    {"atomicCAS", "TBTT", "weft_atomic_cmpxchg_$S_$T($*)", in_atomics, per_thread},
    {"atomicInc", "TUT", "weft_atomic_inc_$S_$T($*)", in_atomics, per_thread},
    {"atomicDec", "TUT", "weft_atomic_dec_$S_$T($*)", in_atomics, per_thread},

    {"__threadfence_block", "v", "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"__threadfence __threadfence_system", "v", "weft_device_fence()", in_intrinsics},
    {"__syncthreads", "v", block_barrier, {}, Cooperation::barrier},
    {"__syncthreads_count", "ib", "weft_block_count($W, $0)", in_warp, by_exchange},
    {"__syncthreads_or", "ib", "(weft_block_count($W, $0) != 0)", in_warp, by_exchange},
    {"__syncthreads_and", "ib", "(weft_block_count($W, !$0) == 0)", in_warp, by_exchange},
    {"__syncwarp", "vM", "weft_sync_warp($0)", in_warp, Cooperation::barrier},
    {"__lane_id", "u", "weft_lane()", in_warp, per_thread},

    {"__shfl_sync", "TuTuw", "weft_shuffle_idx_$T($W, $*)", in_warp, by_exchange},
    {"__shfl_up_sync", "TuTuw", "weft_shuffle_up_$T($W, $*)", in_warp, by_exchange},
    {"__shfl_down_sync", "TuTuw", "weft_shuffle_down_$T($W, $*)", in_warp, by_exchange},
    {"__shfl_xor_sync", "TuTuw", "weft_shuffle_bfly_$T($W, $*)", in_warp, by_exchange},
    {"__ballot_sync", "uub", "weft_ballot($W, $*)", in_warp, by_exchange},
    {"__any_sync", "iub", "(weft_ballot($W, $*) != 0)", in_warp, by_exchange},
    {"__all_sync", "iub", "(weft_ballot($W, $0, !$1) == 0)", in_warp, by_exchange},
    {"__match_any_sync", "uuu", "weft_match_any($W, $*)", in_warp, by_exchange},
    {"__activemask", "u", "weft_ballot($W, weft_present(), 1)", in_warp, by_exchange},
    {"__shfl", "TTuw", "weft_shuffle_idx_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__shfl_up", "TTuw", "weft_shuffle_up_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__shfl_down", "TTuw", "weft_shuffle_down_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__shfl_xor", "TTuw", "weft_shuffle_bfly_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__ballot", "ub", "weft_ballot($W, weft_present(), $0)", in_warp, by_exchange},
    {"__any", "ib", "(weft_ballot($W, weft_present(), $0) != 0)", in_warp, by_exchange},
    {"__all", "ib", "(weft_ballot($W, weft_present(), !$0) == 0)", in_warp, by_exchange},
});

bool is_among(std::string_view name, std::string_view names) {
  return std::ranges::count(base::split(names, ' '), name) != 0;
}

struct Unsupported {
  /// A name that ends in `*` stands for all that start so.
  std::string_view names;
  std::string_view reason;
};

constexpr auto unsupported_table = std::to_array<Unsupported>({
    {"template typename", "templates are not supported: write the function out for each type"},
    {"class public private protected virtual friend this",
     "classes are not supported: use a plain struct and free functions"},
    {"new delete malloc free alloca", "a kernel cannot allocate memory: pass it a buffer"},
    {"try throw catch", "device code has no exceptions"},
    {"asm __asm __asm__", "inline assembly is not supported"},
    {"dynamic_cast typeid", "device code has no run-time type information"},
    {"thrust cub cuda nvcuda wmma cute cutlass hipcub rocprim rocwmma curand* hiprand* cublas* "
     "cufft* cuComplex cuFloatComplex cuDoubleComplex",
     "libraries are not supported"},
    {"cooperative_groups cg",
     "the cooperative groups library is not supported: use __syncthreads and the warp functions"},
    {"half half2 __half* __float2half* __nv_bfloat* nv_bfloat* __nv_fp8* _Float16",
     "the half-precision library is not supported: use float"},
    {"texture surface tex1D* tex2D* tex3D* surf1D* surf2D* surf3D* cudaTextureObject_t "
     "cudaSurfaceObject_t hipTextureObject_t",
     "textures and surfaces are not supported: read from a buffer"},
    {"clock clock64 clock_t __nanosleep", "OpenCL has no clock that a kernel can use"},
    {"double1 double2 double3 double4 make_double*", "this device has no double precision"},
});

}  // namespace

std::optional<BuiltinUse> find_builtin(std::string_view name) {
  if (name.starts_with("atomic") && (name.ends_with("_block") || name.ends_with("_system"))) {
    name = name.substr(0, name.rfind('_'));
  }
  const auto has = [](const Builtin& builtin, std::string_view stem) {
    return builtin.names.find(stem) != std::string_view::npos && is_among(stem, builtin.names);
  };
  const std::string_view stem = name.substr(0, name.size() - 1);
  for (const Builtin& builtin : builtin_table) {
    if (has(builtin, name)) return BuiltinUse{&builtin, name, false};
    const bool has_single = builtin.signature.find('R') != std::string_view::npos;
    if (has_single && name.ends_with('f') && has(builtin, stem)) {
      return BuiltinUse{&builtin, stem, true};
    }
  }
  return std::nullopt;
}

std::string_view why_unsupported(std::string_view name) {
  for (const Unsupported& row : unsupported_table) {
    for (const std::string_view known : base::split(row.names, ' ')) {
      const bool is_prefix = known.ends_with('*');
      if (is_prefix ? name.starts_with(known.substr(0, known.size() - 1)) : name == known) {
        return row.reason;
      }
    }
  }
  return {};
}

}  // namespace weft::source::cuda
