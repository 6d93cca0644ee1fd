// IEEE 754 arithmetic in any rounding mode, on integers. An operation gives enough of its exact
// result to decide every rounding, and weft_round_float or weft_round_double then rounds it once.

enum { WEFT_TO_NEAREST, WEFT_TOWARD_ZERO, WEFT_UPWARD, WEFT_DOWNWARD };

// A finite number other than zero is `kind * digits * 2^exponent`, with a kind of 1 or -1. The top
// bit of its digits is set, and the lowest is sticky: it stands for all that was cut off. Any other
// number is its kind, so the device's own arithmetic on kinds settles the special cases.
typedef struct {
  float kind;
  int exponent;
  ulong digits;
} WeftExact;

WEFT_FUNCTION WeftExact weft_exact(float kind, ulong digits, int exponent) {
  const int shift = (int)clz(digits);
  return (WeftExact){kind, exponent - shift, digits << shift};
}

WEFT_FUNCTION WeftExact weft_exact_ulong(ulong x) {
  return weft_exact(x != 0, x, 0);
}

// Rusticl 22.3 gets `x < 0` wrong for a widened int.
WEFT_FUNCTION WeftExact weft_exact_long(long x) {
  return weft_exact((int)(x >> 63) | (x != 0), abs(x), 0);
}

WEFT_FUNCTION WeftExact weft_exact_negative(WeftExact x) {
  return (WeftExact){-x.kind, x.exponent, x.digits};
}

// A format has so many bits of fraction, and `top` in the exponent field of an infinity.
WEFT_FUNCTION WeftExact weft_unpack(ulong bits, int fraction_bits, int top) {
  const ulong unit = 1UL << fraction_bits;
  const int field = (int)(bits >> fraction_bits) & top;
  const ulong digits = (bits & (unit - 1)) | (field == 0 ? 0 : unit);
  const float kind = field != top ? digits != 0 : digits == unit ? INFINITY : NAN;
  return weft_exact(bits >> fraction_bits > top ? -kind : kind, digits,
                    max(field, 1) - top / 2 - fraction_bits);
}

// Numbers of 128 bits have the low half first. The lowest bit is sticky.
WEFT_FUNCTION ulong2 weft_shift_out(ulong2 x, int count) {
  if (count >= 128) return (ulong2)((x.lo | x.hi) != 0, 0);
  if (count >= 64) x = (ulong2)(x.hi, 0) | (ulong2)(x.lo != 0, 0);
  if (count % 64 == 0) return x;
  return (ulong2)(x.hi << -count | x.lo >> count | (x.lo << -count != 0), x.hi >> count);
}

WEFT_FUNCTION ulong weft_pack(WeftExact x, int mode, int fraction_bits, int top) {
  const bool is_negative = signbit(x.kind);
  const ulong infinity = (ulong)top << fraction_bits;
  const ulong sign = is_negative ? infinity + (1UL << fraction_bits) : 0;
  if (isnan(x.kind)) return infinity | 1UL << (fraction_bits - 1);
  if (isinf(x.kind)) return sign | infinity;
  if (x.kind == 0) return sign;

  const bool is_outward = mode == (is_negative ? WEFT_DOWNWARD : WEFT_UPWARD);
  const int field = x.exponent + 63 + top / 2;
  if (field >= top) return sign | (mode == WEFT_TO_NEAREST || is_outward ? infinity : infinity - 1);
  // Two bits stay below the last place: a half, and the sticky bit.
  const int cut = 61 - fraction_bits + max(1 - field, 0);
  const ulong guarded = weft_shift_out((ulong2)(x.digits, 0), cut).lo;
  const ulong kept = guarded >> 2;
  const ulong rest = guarded & 3;
  const bool grows = mode == WEFT_TO_NEAREST ? rest + (kept & 1) > 2 : is_outward && rest != 0;
  // The leading digit and any carry add to the field.
  return sign | (((ulong)max(field - 1, 0) << fraction_bits) + kept + grows);
}

#define WEFT_DEFINE_FORMAT(T, Bits, fraction_bits, top)          \
  WEFT_FUNCTION WeftExact weft_exact_##T(T x) {                  \
    return weft_unpack(as_##Bits(x), fraction_bits, top);        \
  }                                                              \
  WEFT_FUNCTION T weft_round_##T(WeftExact x, int mode) {        \
    return as_##T((Bits)weft_pack(x, mode, fraction_bits, top)); \
  }

WEFT_DEFINE_FORMAT(float, uint, 23, 0xff)
#if WEFT_CUDA_FP64
WEFT_DEFINE_FORMAT(double, ulong, 52, 0x7ff)
#endif

WEFT_FUNCTION WeftExact weft_exact_product(WeftExact a, WeftExact b) {
  const ulong digits = mul_hi(a.digits, b.digits) | (a.digits * b.digits != 0);
  return weft_exact(a.kind * b.kind, digits, a.exponent + b.exponent + 64);
}

// The mode matters to the sign of a zero: opposites cancel to +0, unless they are rounded down.
WEFT_FUNCTION WeftExact weft_exact_fma(WeftExact a, WeftExact b, WeftExact c, int mode) {
  const float kind = a.kind * b.kind;
  const bool subtracts = signbit(kind) != signbit(c.kind);
  const WeftExact cancelled = {mode == WEFT_DOWNWARD ? -0.0f : 0.0f, 0, 0};
  if (!isfinite(kind + c.kind)) return (WeftExact){kind + c.kind, 0, 0};
  if (kind == 0) return c.kind == 0 && subtracts ? cancelled : c;
  if (c.kind == 0) return weft_exact_product(a, b);

  // Both terms are aligned, with a bit to spare for a carry.
  const int exponent = max(a.exponent + b.exponent, c.exponent - 64) + 1;
  const ulong2 x = weft_shift_out((ulong2)(a.digits * b.digits, mul_hi(a.digits, b.digits)),
                                  exponent - (a.exponent + b.exponent));
  const ulong2 y = weft_shift_out((ulong2)(0, c.digits), exponent - (c.exponent - 64));
  const bool is_x_larger = x.hi != y.hi ? x.hi > y.hi : x.lo > y.lo;
  const ulong2 large = is_x_larger ? x : y;
  const ulong2 small = is_x_larger ? y : x;
  const ulong2 sum = subtracts ? large - small - (ulong2)(0, large.lo < small.lo)
                               : large + small + (ulong2)(0, large.lo + small.lo < small.lo);
  if ((sum.lo | sum.hi) == 0) return cancelled;
  const int excess = 64 - (int)clz(sum.hi);
  return weft_exact(is_x_larger ? kind : c.kind, weft_shift_out(sum, excess).lo, exponent + excess);
}

WEFT_FUNCTION WeftExact weft_exact_sum(WeftExact a, WeftExact b, int mode) {
  return weft_exact_fma(a, weft_exact_ulong(1), b, mode);
}

// Long division, ten bits at a time, of the first 53 bits of each operand.
WEFT_FUNCTION WeftExact weft_exact_quotient(WeftExact a, WeftExact b) {
  const ulong divisor = max(b.digits >> 11, 1UL);
  ulong remainder = a.digits >> 11;
  ulong quotient = 0;
  for (int step = 0; step < 6; ++step) {
    quotient = (quotient << 10) + (remainder << 10) / divisor;
    remainder = (remainder << 10) % divisor;
  }
  return weft_exact(a.kind / b.kind, quotient | (remainder != 0), a.exponent - b.exponent - 60);
}

// The first 32 bits of the root come from an estimate and a Newton step, and 26 more from a step of
// Zimmermann's Karatsuba square root. Either may leave it one too high.
WEFT_FUNCTION WeftExact weft_exact_root(WeftExact x) {
  const int is_odd = x.exponent & 1;
  const ulong square = max(x.digits >> is_odd, 1UL << 62);
  const ulong estimate = (ulong)sqrt((float)square);
  ulong high = min((estimate + square / estimate) / 2, (ulong)UINT_MAX);
  high -= high * high > square;
  const ulong rest = (square - high * high) << 26;
  const ulong low = rest / (2 * high);
  const long remainder = (long)(rest % (2 * high) << 26) - (long)(low * low);
  const ulong root = (high << 26) + low - (remainder < 0);
  return weft_exact(x.kind < 0 ? NAN : x.kind, root | (remainder != 0),
                    (x.exponent + is_odd) / 2 - 26);
}
