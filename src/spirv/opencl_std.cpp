#include "spirv/opencl_std.hpp"

#include <algorithm>

#include <spirv/unified1/OpenCL.std.h>

namespace weft::spirv {
namespace {

using enum OpenCLLIB::Entrypoints;

// clang-format off
constexpr StdFunction std_table[] = {
    {Acos, "acos"}, {Acosh, "acosh"}, {Acospi, "acospi"}, {Asin, "asin"}, {Asinh, "asinh"},
    {Asinpi, "asinpi"}, {Atan, "atan"}, {Atan2, "atan2"}, {Atanh, "atanh"}, {Atanpi, "atanpi"},
    {Atan2pi, "atan2pi"}, {Cbrt, "cbrt"}, {Ceil, "ceil"}, {Copysign, "copysign"}, {Cos, "cos"},
    {Cosh, "cosh"}, {Cospi, "cospi"}, {Erfc, "erfc"}, {Erf, "erf"}, {Exp, "exp"}, {Exp2, "exp2"},
    {Exp10, "exp10"}, {Expm1, "expm1"}, {Fabs, "fabs"}, {Fdim, "fdim"}, {Floor, "floor"},
    {Fma, "fma"}, {Fmax, "fmax"}, {Fmin, "fmin"}, {Fmod, "fmod"}, {Fract, "fract"},
    {Frexp, "frexp", "--s"}, {Hypot, "hypot"}, {Ilogb, "ilogb", "s"}, {Ldexp, "ldexp", "--s"},
    {Lgamma, "lgamma"}, {Lgamma_r, "lgamma_r", "--s"}, {Log, "log"}, {Log2, "log2"},
    {Log10, "log10"}, {Log1p, "log1p"}, {Logb, "logb"}, {Mad, "mad"}, {Maxmag, "maxmag"},
    {Minmag, "minmag"}, {Modf, "modf"}, {Nan, "nan"}, {Nextafter, "nextafter"}, {Pow, "pow"},
    {Pown, "pown", "--s"}, {Powr, "powr"}, {Remainder, "remainder"}, {Remquo, "remquo", "---s"},
    {Rint, "rint"}, {Rootn, "rootn", "--s"}, {Round, "round"}, {Rsqrt, "rsqrt"}, {Sin, "sin"},
    {Sincos, "sincos"}, {Sinh, "sinh"}, {Sinpi, "sinpi"}, {Sqrt, "sqrt"}, {Tan, "tan"},
    {Tanh, "tanh"}, {Tanpi, "tanpi"}, {Tgamma, "tgamma"}, {Trunc, "trunc"}, {Half_cos, "half_cos"},
    {Half_divide, "half_divide"}, {Half_exp, "half_exp"}, {Half_exp2, "half_exp2"},
    {Half_exp10, "half_exp10"}, {Half_log, "half_log"}, {Half_log2, "half_log2"},
    {Half_log10, "half_log10"}, {Half_powr, "half_powr"}, {Half_recip, "half_recip"},
    {Half_rsqrt, "half_rsqrt"}, {Half_sin, "half_sin"}, {Half_sqrt, "half_sqrt"},
    {Half_tan, "half_tan"}, {Native_cos, "native_cos"}, {Native_divide, "native_divide"},
    {Native_exp, "native_exp"}, {Native_exp2, "native_exp2"}, {Native_exp10, "native_exp10"},
    {Native_log, "native_log"}, {Native_log2, "native_log2"}, {Native_log10, "native_log10"},
    {Native_powr, "native_powr"}, {Native_recip, "native_recip"}, {Native_rsqrt, "native_rsqrt"},
    {Native_sin, "native_sin"}, {Native_sqrt, "native_sqrt"}, {Native_tan, "native_tan"},
    {FClamp, "clamp"}, {Degrees, "degrees"}, {FMax_common, "max"}, {FMin_common, "min"},
    {Mix, "mix"}, {Radians, "radians"}, {Step, "step"}, {Smoothstep, "smoothstep"}, {Sign, "sign"},
    {Cross, "cross"}, {Distance, "distance"}, {Length, "length"}, {Normalize, "normalize"},
    {Fast_distance, "fast_distance"}, {Fast_length, "fast_length"},
    {Fast_normalize, "fast_normalize"}, {SAbs, "abs", "-s"}, {SAbs_diff, "abs_diff", "-ss"},
    {SAdd_sat, "add_sat", "sss"}, {UAdd_sat, "add_sat"}, {SHadd, "hadd", "sss"}, {UHadd, "hadd"},
    {SRhadd, "rhadd", "sss"}, {URhadd, "rhadd"}, {SClamp, "clamp", "ssss"}, {UClamp, "clamp"},
    {Clz, "clz"}, {Ctz, "ctz"}, {SMad_hi, "mad_hi", "ssss"}, {UMad_sat, "mad_sat"},
    {SMad_sat, "mad_sat", "ssss"}, {SMax, "max", "sss"}, {UMax, "max"}, {SMin, "min", "sss"},
    {UMin, "min"}, {SMul_hi, "mul_hi", "sss"}, {Rotate, "rotate"}, {SSub_sat, "sub_sat", "sss"},
    {USub_sat, "sub_sat"}, {U_Upsample, "upsample"}, {S_Upsample, "upsample", "ss-"},
    {Popcount, "popcount"}, {SMad24, "mad24", "ssss"}, {UMad24, "mad24"}, {SMul24, "mul24", "sss"},
    {UMul24, "mul24"}, {Vloadn, "vload"}, {Vstoren, "vstore"}, {Vload_half, "vload_half"},
    {Vload_halfn, "vload_half"}, {Vstore_half, "vstore_half"},
    {Vstore_half_r, "vstore_half", "----r"}, {Vstore_halfn, "vstore_half"},
    {Vstore_halfn_r, "vstore_half", "----r"}, {Vloada_halfn, "vloada_half"},
    {Vstorea_halfn, "vstorea_half"}, {Vstorea_halfn_r, "vstorea_half", "----r"},
    {Shuffle, "shuffle"}, {Shuffle2, "shuffle2"}, {Printf, "printf", "s"}, {Prefetch, "prefetch"},
    {Bitselect, "bitselect"}, {Select, "select"}, {UAbs, "abs"}, {UAbs_diff, "abs_diff"},
    {UMul_hi, "mul_hi"}, {UMad_hi, "mad_hi"},
};
// clang-format on

static_assert(std::ranges::is_sorted(std_table, {}, &StdFunction::number));

}  // namespace

std::span<const StdFunction> std_functions() {
  return std_table;
}

}  // namespace weft::spirv
