// torch's elementwise functions where C's differ from them, or have no complex form. rules.py names these.
#pragma once
#include "include/scalar.cuh"

namespace ld::fusion {

using Long = long long;
using Byte = unsigned char;

template <class E> constexpr bool HAS_PARTS = false;
template <class R> constexpr bool HAS_PARTS<Complex<R>> = true;
template <class E> constexpr bool IS_WHOLE = static_cast<RealOf<E>>(0.5) != 0.5;

template <class To, class From>
INLINE To convert(From x) {
  if constexpr (HAS_PARTS<To>) return {convert<RealOf<To>>(real_part(x)), convert<RealOf<To>>(imag_part(x))};
  else if constexpr (HAS_PARTS<From> && sizeof(To) == 1 && static_cast<To>(2) == 1) return !is_zero(x);  // bool
  else return static_cast<To>(real_part(x));
}

// Constants are kept as bits, since no constant expression gives NaN.
INLINE float from_bits(int bits) { return __int_as_float(bits); }
INLINE double from_bits(Long bits) { return __hiloint2double(static_cast<int>(bits >> 32), static_cast<int>(bits)); }

// The real numbers of a complex array, as `view_as_real` counts them.
template <class Array> INLINE auto part_at(const Array& a, int i) { return i % 2 ? a[i / 2].im : a[i / 2].re; }
template <class Array, class R>
INLINE void set_part(Array& a, int i, R x) {
  if (i % 2) a[i / 2].im = x;
  else a[i / 2].re = x;
}

template <class R> INLINE Complex<R> from_parts(R re, R im) { return {re, im}; }
template <class Array, class R>
INLINE void set_parts(Array& a, int i, Complex<R> x) { a[2 * i] = x.re, a[2 * i + 1] = x.im; }

// An array that is read by a function.
template <class Function>
struct ReadBy {
  Function function;

  INLINE auto operator[](int i) const { return function(i); }
};
template <class Function> INLINE ReadBy<Function> read_by(const Function& function) { return {function}; }

// An index out of range ends the kernel with an error, as it does torch's.
INLINE int checked(Long index, int size) {
  if (index < 0 || index >= size) __trap();
  return static_cast<int>(index);
}

template <class E> INLINE E inverted(E x) { return ~x; }
INLINE bool inverted(bool x) { return !x; }

enum Rounding { FLOOR, CEIL, TRUNC, ROUND };

template <Rounding HOW, class E>
INLINE E whole(E x) {
  if constexpr (IS_WHOLE<E>) return x;
  else return HOW == FLOOR ? floor(x) : HOW == CEIL ? ceil(x) : HOW == TRUNC ? trunc(x) : rint(x);
}

template <class E>
INLINE bool is_negative(E x) {
  if constexpr (IS_WHOLE<E>) return x < 0;
  else return copysign(E{1}, x) < 0;
}

// ---- Order. A NaN in either operand is the result.

template <class E> INLINE E maximum(E a, E b) { return a > b || a != a ? a : b; }
template <class E> INLINE E minimum(E a, E b) { return a < b || a != a ? a : b; }
template <class E> INLINE bool equal(E a, E b) { return a == b; }
template <class R> INLINE bool equal(Complex<R> a, Complex<R> b) { return a.re == b.re && a.im == b.im; }

// ---- Size and sign

template <class E>
INLINE E magnitude(E x) {
  if constexpr (IS_WHOLE<E>) return x < 0 ? -x : x;
  else return fabs(x);
}
template <class R> INLINE R magnitude(Complex<R> x) { return hypot(x.re, x.im); }

template <class E> INLINE E direction(E x) { return (0 < x) - (x < 0); }
template <class R>
INLINE Complex<R> direction(Complex<R> x) {
  const R size = magnitude(x);
  return size == 0 ? Complex<R>{} : Complex<R>{x.re / size, x.im / size};
}

template <class R> INLINE R angle(R x) { return x != x ? x : x < 0 ? static_cast<R>(3.14159265358979323846) : 0; }
template <class R> INLINE R angle(Complex<R> x) { return atan2(x.im, x.re); }

// ---- Division

template <class E> INLINE E divide(E a, E b) { return a / b; }

// Smith's method, which overflows only where the quotient does.
template <class R>
INLINE Complex<R> divide(Complex<R> a, Complex<R> b) {
  if (is_zero(b)) return {a.re / fabs(b.re), a.im / fabs(b.im)};
  const bool is_wide = fabs(b.re) >= fabs(b.im);
  const R longer = is_wide ? b.re : b.im, shorter = is_wide ? b.im : b.re, ratio = shorter / longer;
  const R scale = 1 / (longer + shorter * ratio);
  return is_wide ? Complex<R>{(a.re + a.im * ratio) * scale, (a.im - a.re * ratio) * scale}
                 : Complex<R>{(a.re * ratio + a.im) * scale, (a.im * ratio - a.re) * scale};
}

// With the sign of a, as in C.
template <class E>
INLINE E leftover(E a, E b) {
  if constexpr (IS_WHOLE<E>) return b == 0 ? 0 : a % b;
  else return fmod(a, b);
}

// With the sign of b, as in Python.
template <class E>
INLINE E modulo(E a, E b) {
  const E rest = leftover(a, b);
  return rest != 0 && (b < 0) != (rest < 0) ? rest + b : rest;
}

template <class E>
INLINE E divide_toward_zero(E a, E b) {
  if constexpr (IS_WHOLE<E>) return b == 0 ? 0 : a / b;
  else return trunc(a / b);
}

// The quotient that goes with `modulo`. floor(a / b) would be one too large where a / b rounds up to a whole number.
template <class E>
INLINE E divide_down(E a, E b) {
  const E rest = leftover(a, b), correction = rest != 0 && (b < 0) != (rest < 0);
  if constexpr (IS_WHOLE<E>) {
    return divide_toward_zero(a, b) - correction;
  } else {
    const E nearly_whole = (a - rest) / b - correction, below = floor(nearly_whole);
    if (b == 0) return a / b;
    return nearly_whole == 0 ? copysign(E{}, a / b) : nearly_whole - below > static_cast<E>(0.5) ? below + 1 : below;
  }
}

// ---- Powers

template <class R> INLINE R e_to_the(R x) { return exp(x); }
template <class R>
INLINE Complex<R> e_to_the(Complex<R> x) {
  const R size = exp(x.re);
  return {size * cos(x.im), x.im == 0 ? x.im : size * sin(x.im)};
}

template <class R> INLINE R logarithm(R x) { return log(x); }
template <class R> INLINE Complex<R> logarithm(Complex<R> x) { return {log(magnitude(x)), angle(x)}; }

template <class R> INLINE R root(R x) { return sqrt(x); }

// The larger part comes from a sum, and the smaller from a division, so nothing cancels.
template <class R>
INLINE Complex<R> root(Complex<R> x) {
  if (is_zero(x)) return {0, x.im};
  if (x.im - x.im != 0 && x.im == x.im) return {fabs(x.im), x.im};
  const R larger = sqrt(magnitude(x) / 2 + fabs(x.re) / 2), smaller = fabs(x.im) / (2 * larger);
  return x.re >= 0 ? Complex<R>{larger, copysign(smaller, x.im)} : Complex<R>{smaller, copysign(larger, x.im)};
}

template <class E>
INLINE E power(E base, E exponent) {
  if constexpr (IS_WHOLE<E>) {
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    E result = 1;
    for (; exponent; exponent /= 2, base *= base) result *= exponent % 2 ? base : 1;
    return result;
  } else {
    return pow(base, exponent);
  }
}
template <class R>
INLINE Complex<R> power(Complex<R> base, Complex<R> exponent) {
  return is_zero(exponent) ? Complex<R>{1, 0} : e_to_the(exponent * logarithm(base));
}

template <class R> INLINE R sine(R x) { return sin(x); }
template <class R> INLINE R cosine(R x) { return cos(x); }
template <class R>
INLINE Complex<R> sine(Complex<R> x) { return {sin(x.re) * cosh(x.im), cos(x.re) * sinh(x.im)}; }
template <class R>
INLINE Complex<R> cosine(Complex<R> x) { return {cos(x.re) * cosh(x.im), -sin(x.re) * sinh(x.im)}; }

}  // namespace ld::fusion
