#include "source/cuda/builtins.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace weft::source::cuda {
namespace {

/// Functions that differ in nothing but their names. The fields are as in BuiltinUse.
struct Builtin {
  /// Separated by spaces.
  std::string_view names;
  std::string_view signature;
  std::string_view pattern;
  std::optional<Support> support{};
  Cooperation cooperation = Cooperation::none;
  /// The pattern where PTX may be used, if it is another. It needs no support.
  std::string_view ptx{};
  /// The compute capability that this pattern needs.
  unsigned ptx_capability = 0;
};

constexpr auto in_operators = Support::arithmetic;
constexpr auto in_intrinsics = Support::intrinsics;
constexpr auto in_atomics = Support::atomics;
constexpr auto in_warp = Support::warp;
constexpr auto per_thread = Cooperation::varying;
constexpr auto by_exchange = Cooperation::exchange;

const auto builtin_table = std::to_array<Builtin>({
    {"acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs "
     "floor log log10 log1p log2 logb rint round rsqrt sin sinh sqrt tan tanh trunc",
     "RR", "$F($*)"},
    {"atan2 copysign fdim fmod hypot nextafter pow remainder", "RRR", "$F($*)"},
    {"fmin fmax", "RRR", "weft_$F_$T($*)", in_operators, {}, "$F($*)"},
    {"fma", "RRRR", "fma($*)"},
    {"nearbyint", "RR", "rint($0)"},
    {"rcbrt", "RR", "(1 / cbrt($0))"},
    {"sinpi cospi", "RR", "weft_$F_$T($0)", in_intrinsics},
    {"lgamma tgamma", "RR", "weft_$F_$T($0)", in_intrinsics, {}, "$F($*)"},
    {"norm3d", "DDDD", "weft_norm_$T($*, 0)", in_intrinsics},
    {"norm4d", "DDDDD", "weft_norm_$T($*)", in_intrinsics},
    {"rhypot", "DDD", "weft_reciprocal_norm_$T($*, 0, 0)", in_intrinsics},
    {"rnorm3d", "DDDD", "weft_reciprocal_norm_$T($*, 0)", in_intrinsics},
    {"rnorm4d", "DDDDD", "weft_reciprocal_norm_$T($*)", in_intrinsics},
    {"normcdf", "RR", "weft_normal_cdf_$T($0)", in_intrinsics},
    {"fdivide", "DDD", "($0 / $1)"},
    {"ldexp scalbn", "RRi", "ldexp($*)"},
    {"scalbln", "RRl", "ldexp($0, convert_int_sat($1))"},
    {"ilogb", "iR", "($0 == 0 || isnan($0) ? INT_MIN : isinf($0) ? INT_MAX : ilogb($0))"},
    {"frexp", "RRI", "frexp($*)"},
    {"modf", "RRQ", "modf($*)"},
    {"remquo", "RRRI", "remquo($*)"},
    {"sincos", "vRQQ", "((void)(*$1 = sincos($0, $2)))"},
    {"sincospi", "vRQQ", "((void)(*$1 = weft_sinpi_$G($0), *$2 = weft_cospi_$G($0)))",
     in_intrinsics},
    {"lrint llrint", "lR", "weft_$G_to_long(rint($0))", in_operators, {}, "cvt.rni.s64.$t"},
    {"lround llround", "lR", "weft_$G_to_long(round($0))", in_operators},
    {"nan", "dp", "((double)NAN)"},
    {"isnan isinf isfinite signbit", "bR", "($F($0) != 0)"},
    {"__isnan", "iD", "(isnan($0) != 0)"},
    {"__isinf", "iD", "(isinf($0) != 0)"},
    {"__finite", "iD", "(isfinite($0) != 0)"},
    {"__signbit", "iD", "(signbit($0) != 0)"},
    {"min max", "NNN", "$F($*)"},
    {"abs", "NN", "as_$T(abs($0))"},
    {"labs llabs", "ll", "as_long(abs($0))"},
    {"umin", "uuu", "min($*)"},
    {"umax", "uuu", "max($*)"},
    {"llmin", "lll", "min($*)"},
    {"llmax", "lll", "max($*)"},
    {"ullmin", "mmm", "min($*)"},
    {"ullmax", "mmm", "max($*)"},

    // OpenCL sets no bound for its native functions, and only NVIDIA's are known to keep CUDA's.
    {"__expf", "ff", "exp($0)", {}, {}, "native_exp($0)"},
    {"__exp10f", "ff", "exp10($0)", {}, {}, "native_exp10($0)"},
    {"__logf", "ff", "log($0)", {}, {}, "native_log($0)"},
    {"__log2f", "ff", "log2($0)", {}, {}, "native_log2($0)"},
    {"__log10f", "ff", "log10($0)", {}, {}, "native_log10($0)"},
    {"__sinf", "ff", "sin($0)", {}, {}, "native_sin($0)"},
    {"__cosf", "ff", "cos($0)", {}, {}, "native_cos($0)"},
    {"__tanf", "ff", "tan($0)", {}, {}, "native_tan($0)"},
    {"__sincosf",
     "vfFF",
     "((void)(*$1 = sincos($0, $2)))",
     {},
     {},
     "((void)(*$1 = native_sin($0), *$2 = native_cos($0)))"},
    {"__tanhf", "ff", "tanh($0)"},
    {"__powf", "fff", "exp2($1 * log2($0))", {}, {}, "native_exp2($1 * native_log2($0))"},
    // The hardware multiplies by a reciprocal, which it flushes to zero if that is subnormal.
    {"__fdividef",
     "fff",
     "($0 / (fabs($1) > 0x1p126f ? $1 * INFINITY : $1))",
     {},
     {},
     "div.approx.f32"},
    {"__saturatef saturate", "ff", "($0 > 0 ? fmin($0, 1.0f) : 0.0f)", {}, {}, "cvt.sat.f32.f32"},

    {"__float_as_int", "if", "as_int($0)"},
    {"__float_as_uint", "uf", "as_uint($0)"},
    {"__int_as_float", "fi", "as_float($0)"},
    {"__uint_as_float", "fu", "as_float($0)"},
    {"__double_as_longlong", "ld", "as_long($0)"},
    {"__longlong_as_double", "dl", "as_double($0)"},
    {"__double2loint", "id", "((int)as_long($0))"},
    {"__double2hiint", "id", "((int)(as_long($0) >> 32))"},
    {"__hiloint2double", "duu", "as_double(upsample($*))"},

    {"__popc __builtin_popcount", "iu", "((int)popcount($0))"},
    {"__popcll __builtin_popcountl __builtin_popcountll", "im", "((int)popcount($0))"},
    {"__clz __builtin_clz", "iu", "((int)clz($0))"},
    {"__clzll __builtin_clzl __builtin_clzll", "im", "((int)clz($0))"},
    {"__ffs __builtin_ffs", "iu", "weft_first_set_uint($0)", in_intrinsics},
    {"__ffsll __builtin_ffsl __builtin_ffsll", "im", "weft_first_set_ulong($0)", in_intrinsics},
    {"__builtin_ctz", "iu", "((int)popcount(~$0 & ($0 - 1)))"},
    {"__builtin_ctzl __builtin_ctzll", "im", "((int)popcount(~$0 & ($0 - 1)))"},
    {"__builtin_bswap32", "uu", "weft_swap_bytes($0)", in_intrinsics},
    {"__builtin_bswap64", "mm",
     "upsample(weft_swap_bytes((uint)$0), weft_swap_bytes((uint)($0 >> 32)))", in_intrinsics},
    {"__brev", "uu", "weft_reverse_bits_uint($0)", in_intrinsics, {}, "brev.b32"},
    {"__brevll", "mm", "weft_reverse_bits_ulong($0)", in_intrinsics, {}, "brev.b64"},
    {"__fns", "uuui", "weft_find_nth_set($*)", in_intrinsics, {}, "fns.b32"},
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

    {"__ldg", "TP", "(*$0)", {}, per_thread},
    {"__ldca __ldcg __ldcs __ldcv __ldlu", "TC", "(*$0)", {}, per_thread},
    {"__stwb __stcg __stcs __stwt", "vCT", "((void)(*$0 = $1))", {}, per_thread},
    {"memcpy __builtin_memcpy", "vppm", "weft_copy_to_$S_from_$s($*)", in_intrinsics, per_thread},
    {"memset __builtin_memset", "vpim", "weft_fill_$S($*)", in_intrinsics, per_thread},
    {"__assume", "vb", "((void)0)"},
    {"__nanosleep", "vu", "((void)$0)", {}, {}, "weft_sleep($0)", 70},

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
    {"__threadfence", "v", "weft_device_fence()", Support::fence},
    {"__threadfence_system", "v", "weft_device_fence()", Support::fence, {}, "weft_system_fence()"},
    {"__syncthreads", "v", block_barrier, {}, Cooperation::barrier},
    {"__syncthreads_count", "ii", "weft_block_count($W, $0)", in_warp, by_exchange},
    {"__syncthreads_or", "ii", "(weft_block_count($W, $0) != 0)", in_warp, by_exchange},
    {"__syncthreads_and", "ii", "(weft_block_count($W, !$0) == 0)", in_warp, by_exchange},
    {"__syncwarp", "vM", "weft_sync_warp($0)", in_warp, Cooperation::barrier},
    {"__lane_id", "u", "weft_lane()", in_warp, per_thread},

    {"__shfl_sync", "TuTuw", "weft_shuffle_idx_$T($W, $*)", in_warp, by_exchange},
    {"__shfl_up_sync", "TuTuw", "weft_shuffle_up_$T($W, $*)", in_warp, by_exchange},
    {"__shfl_down_sync", "TuTuw", "weft_shuffle_down_$T($W, $*)", in_warp, by_exchange},
    {"__shfl_xor_sync", "TuTuw", "weft_shuffle_bfly_$T($W, $*)", in_warp, by_exchange},
    {"__ballot_sync", "uui", "weft_ballot($W, $*)", in_warp, by_exchange},
    {"__any_sync", "iui", "(weft_ballot($W, $*) != 0)", in_warp, by_exchange},
    {"__all_sync", "iui", "(weft_ballot($W, $0, !$1) == 0)", in_warp, by_exchange},
    {"__uni_sync", "iui", "(weft_match_all_int($W, $0, $1 != 0) != 0)", in_warp, by_exchange},
    {"__match_any_sync", "uuT", "weft_match_any_$G($W, $*)", in_warp, by_exchange},
    {"__match_all_sync", "uuT", "weft_match_all_$G($W, $*)", in_warp, by_exchange},
    {"__activemask", "u", "weft_ballot($W, weft_present(), 1)", in_warp, by_exchange},
    {"__shfl", "TTuw", "weft_shuffle_idx_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__shfl_up", "TTuw", "weft_shuffle_up_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__shfl_down", "TTuw", "weft_shuffle_down_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__shfl_xor", "TTuw", "weft_shuffle_bfly_$T($W, weft_present(), $*)", in_warp, by_exchange},
    {"__ballot", "ui", "weft_ballot($W, weft_present(), $0)", in_warp, by_exchange},
    {"__any", "ii", "(weft_ballot($W, weft_present(), $0) != 0)", in_warp, by_exchange},
    {"__all", "ii", "(weft_ballot($W, weft_present(), !$0) == 0)", in_warp, by_exchange},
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
    {"j0f j1f jnf y0f y1f ynf cyl_bessel_i* erfinv erfinvf erfcinv erfcinvf erfcx erfcxf "
     "normcdfinv normcdfinvf",
     "OpenCL C has no such function"},
    {"clock clock64 clock_t", "OpenCL has no clock that a kernel can use"},
    {"double1 double2 double3 double4 make_double*", "this device has no double precision"},
});

}  // namespace

std::optional<BuiltinUse> find_builtin(std::string_view name, const Target& target) {
  if (name.starts_with("atomic") && (name.ends_with("_block") || name.ends_with("_system"))) {
    name = name.substr(0, name.rfind('_'));
  }
  const auto has = [](const Builtin& builtin, std::string_view stem) {
    return builtin.names.find(stem) != std::string_view::npos && is_among(stem, builtin.names);
  };
  const std::string_view stem = name.substr(0, name.size() - 1);
  for (const Builtin& builtin : builtin_table) {
    const bool is_single = name.ends_with('f') && has(builtin, stem) &&
                           builtin.signature.find_first_of("DR") != std::string_view::npos;
    if (!is_single && !has(builtin, name)) continue;
    const bool in_ptx = target.has_ptx_of(builtin.ptx_capability) && !builtin.ptx.empty();
    return BuiltinUse{.signature = std::string{builtin.signature},
                      .pattern = std::string{in_ptx ? builtin.ptx : builtin.pattern},
                      .support = in_ptx ? std::nullopt : builtin.support,
                      .cooperation = builtin.cooperation,
                      .stem = is_single ? stem : name,
                      .is_single = is_single};
  }
  if (!name.starts_with("__")) return std::nullopt;
  if (auto rounded = find_rounded(name, target)) return rounded;
  return find_packed(name, target);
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
