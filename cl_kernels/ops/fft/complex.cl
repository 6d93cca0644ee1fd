// Complex arithmetic in TYPE. If LANES is defined, a Complex is that many numbers, as a vector of
// real parts and one of imaginary parts.
#pragma once

#include <weft/common/vectors.cl>

#ifndef LANES
#define LANES
#endif

typedef WEFT_VALUE(TYPE) Number;
// A complex number in memory.
typedef WEFT_VECTOR(TYPE, 2) Pair;
typedef WEFT_VECTOR(TYPE, LANES) Real;
typedef WEFT_JOIN(uint, LANES) Whole;

typedef struct {
  Real re, im;
} Complex;

#define TO_REAL WEFT_JOIN(convert_, WEFT_VECTOR(TYPE, LANES))
#if WEFT_BYTES(TYPE) == 8
#define NUMBER(literal) literal
// A condition as `?:` wants it for choosing between Reals.
#define TO_CONDITION WEFT_JOIN(convert_long, LANES)
#else
#define NUMBER(literal) literal##f
#define TO_CONDITION
#endif

WEFT_INLINE Complex complex_of(Real re, Real im) {
  const Complex z = {re, im};
  return z;
}

WEFT_INLINE Complex from_pair(Pair pair) {
  return complex_of((Real)pair.x, (Real)pair.y);
}

WEFT_INLINE Complex plus(Complex a, Complex b) {
  return complex_of(a.re + b.re, a.im + b.im);
}

WEFT_INLINE Complex minus(Complex a, Complex b) {
  return complex_of(a.re - b.re, a.im - b.im);
}

WEFT_INLINE Complex times(Complex a, Complex b) {
  return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

WEFT_INLINE Complex times_minus_i(Complex z) {
  return complex_of(z.im, -z.re);
}

WEFT_INLINE Complex conjugate(Complex z) {
  return complex_of(z.re, -z.im);
}

WEFT_INLINE Complex scaled(Complex z, Number re_factor, Number im_factor) {
  return complex_of(z.re * re_factor, z.im * im_factor);
}

WEFT_INLINE Complex plus_multiple(Complex sum, Complex z, Number factor) {
  return complex_of(z.re * factor + sum.re, z.im * factor + sum.im);
}

// exp(-2 pi i m / n), for m < n, to about a unit in the last place. The nearest quarter turn is
// taken off in integers, where that is exact, and Taylor's series gives the rest.
WEFT_INLINE Complex root_of_unity(Whole m, uint n) {
  const Whole quarter =
      WEFT_JOIN(convert_uint, LANES)(WEFT_JOIN(convert_float, LANES)(m) * (4.0f / n) + 0.5f);
  const Real x =
      TO_REAL(WEFT_JOIN(as_int, LANES)(4u * m - quarter * n)) * (NUMBER(1.5707963267948966) / n);
  const Real y = x * x;
#if WEFT_BYTES(TYPE) == 8
  Real s = 1 / 355687428096000.0, c = 1 / 20922789888000.0;
  s = s * y - 1 / 1307674368000.0, c = c * y - 1 / 87178291200.0;
  s = s * y + 1 / 6227020800.0, c = c * y + 1 / 479001600.0;
  s = s * y - 1 / 39916800.0, c = c * y - 1 / 3628800.0;
  s = s * y + 1 / 362880.0, c = c * y + 1 / 40320.0;
#else
  Real s = 1 / 362880.0f, c = y * (-1 / 3628800.0f) + 1 / 40320.0f;
#endif
  s = s * y - 1 / NUMBER(5040.0), c = c * y - 1 / NUMBER(720.0);
  s = s * y + 1 / NUMBER(120.0), c = c * y + 1 / NUMBER(24.0);
  s = s * y - 1 / NUMBER(6.0), c = c * y - 1 / NUMBER(2.0);
  s = s * y * x + x, c = c * y + 1;
  const Real re = TO_CONDITION((quarter & 1u) != 0u) ? -s : c;
  const Real im = TO_CONDITION((quarter & 1u) != 0u) ? -c : -s;
  return complex_of(TO_CONDITION((quarter & 2u) != 0u) ? -re : re,
                    TO_CONDITION((quarter & 2u) != 0u) ? -im : im);
}

// 2n real numbers are transformed as n complex ones. This takes entries k and n - k of that
// transform to twice those of the real numbers' own, and their conjugates back again.
WEFT_INLINE void untangle(Complex* entry, Complex* mirror, Whole k, uint n) {
  const Complex even = plus(*entry, conjugate(*mirror));
  const Complex odd =
      times(times_minus_i(minus(*entry, conjugate(*mirror))), root_of_unity(k, 2 * n));
  *entry = plus(even, odd);
  *mirror = conjugate(minus(even, odd));
}
