// CUDA's functions for a kernel that runs on the CPU. fibers.cpp has its threads, and says how they are scheduled.
#pragma once
#define LINALG_DISPATCH_INTRINSICS  // this file replaces intrinsics.cuh

#include <stddef.h>

#include "fibers.h"

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define memcpy __builtin_memcpy  // which spares each build the C library's headers

namespace emulator {

template <class E>
static inline const unsigned long long* exchange(E value) {
  unsigned long long word = 0;
  memcpy(&word, &value, sizeof value);
  return exchange_word(word);
}

template <class To, class From>
static inline To bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace emulator

// ---- CUDA's own functions

template <class E>
static inline E __shfl_sync(unsigned, E value, int lane, int width) {
  return emulator::bits_as<E>(emulator::exchange(value)[thread_at % 32 / width * width + lane % width]);
}
template <class E>
static inline E __shfl_xor_sync(unsigned, E value, int distance) {
  return emulator::bits_as<E>(emulator::exchange(value)[thread_at % 32 ^ distance]);
}

static inline unsigned __ballot_sync(unsigned, bool vote) {
  const unsigned long long* board = emulator::exchange(vote);
  unsigned votes = 0;
  for (int lane = 0; lane < 32; ++lane) votes |= unsigned{emulator::bits_as<bool>(board[lane])} << lane;
  return votes;
}

static inline void __threadfence() {}
static inline int atomicAdd(int* word, int amount) { return (*word += amount) - amount; }

template <class E> static E min(E a, E b) { return a < b ? a : b; }
template <class E> static E max(E a, E b) { return a > b ? a : b; }

static inline float __fdividef(float x, float y) {
  return __builtin_fabsf(y) > 0x1p126f ? x * 0 : x / y * (1 - 0x1p-23f);  // as inexact as the GPU's may be
}
static inline int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
static inline int __float_as_int(float x) { return emulator::bits_as<int>(x); }
static inline float __int_as_float(int x) { return emulator::bits_as<float>(x); }
static inline int __double2loint(double x) { return emulator::bits_as<int>(x); }
static inline int __double2hiint(double x) { return static_cast<int>(emulator::bits_as<long long>(x) >> 32); }
static inline double __hiloint2double(unsigned high, unsigned low) {
  return emulator::bits_as<double>(static_cast<unsigned long long>(high) << 32 | low);
}

#define MATH(name, parameters, ...)                                                       \
  static inline float name parameters(float) { return __builtin_##name##f(__VA_ARGS__); } \
  static inline double name parameters(double) { return __builtin_##name(__VA_ARGS__); }
#define ONE(R) (R x)
#define TWO(R) (R x, R y)
#define THREE(R) (R x, R y, R z)
#define SCALED(R) (R x, int exponent)
MATH(fabs, ONE, x) MATH(sqrt, ONE, x) MATH(log, ONE, x) MATH(fmax, TWO, x, y) MATH(copysign, TWO, x, y)
MATH(fmin, TWO, x, y) MATH(fma, THREE, x, y, z) MATH(ldexp, SCALED, x, exponent)
MATH(exp, ONE, x) MATH(expm1, ONE, x) MATH(log1p, ONE, x) MATH(pow, TWO, x, y)
MATH(sin, ONE, x) MATH(cos, ONE, x) MATH(tan, ONE, x) MATH(asin, ONE, x) MATH(acos, ONE, x) MATH(atan, ONE, x)
MATH(sinh, ONE, x) MATH(cosh, ONE, x) MATH(tanh, ONE, x) MATH(asinh, ONE, x) MATH(acosh, ONE, x) MATH(atanh, ONE, x)
MATH(erf, ONE, x) MATH(erfc, ONE, x) MATH(exp2, ONE, x) MATH(log2, ONE, x) MATH(log10, ONE, x) MATH(lgamma, ONE, x)
MATH(floor, ONE, x) MATH(ceil, ONE, x) MATH(trunc, ONE, x) MATH(rint, ONE, x)
MATH(atan2, TWO, x, y) MATH(hypot, TWO, x, y) MATH(fmod, TWO, x, y)
static inline void sincos(float x, float* sine, float* cosine) { __builtin_sincosf(x, sine, cosine); }
static inline void sincos(double x, double* sine, double* cosine) { __builtin_sincos(x, sine, cosine); }
#undef ONE
#undef TWO
#undef THREE
#undef SCALED

// ---- intrinsics.cuh

constexpr int RESIDENT_THREADS = 2048;

static inline void wait_for_previous_kernel() {}
static inline void raise_count(int* count) { ++*count; }
static inline int read_count(const int* count) { return *count; }

template <class E>
static inline void start_copy(E* to, const E* from, bool wanted = true) {
  emulator::start_copy(to, wanted ? from : nullptr, sizeof(E));
}

// The GPU's version is only for numbers of moderate size, so any other must show.
static inline double reciprocal_within(double x, double limit) {
  const bool moderate = fabs(x) * limit > 1 && fabs(x) < limit;
  return moderate || x == 0 || x - x != 0 ? 1 / x : __builtin_nan("");
}

// As rough as the GPU's may be: a float is cut off and not rounded, and doubles count by their high words alone.
static inline float rough_reciprocal(float x) {
  const double exact = reciprocal_within(x, 1e30);
  const float nearest = exact;
  return fabs(nearest) > fabs(exact) ? __int_as_float(__float_as_int(nearest) - 1) : nearest;
}
static inline double without_low_word(double x) { return __hiloint2double(__double2hiint(x), 0); }
static inline double rough_reciprocal(double x) { return without_low_word(reciprocal_within(without_low_word(x), 1e300)); }

static inline float rough_inverse_root(float x) {
  return x < 0x1p-126f ? __builtin_inff() : __int_as_float(__float_as_int(1 / sqrt(double{x})) - 1);
}
static inline double rough_inverse_root(double x) {
  return without_low_word(1 / sqrt(x < 0x1p-1022 ? 0.0 : without_low_word(x)));
}

static inline int warp_max(int value) {
  const unsigned long long* board = emulator::exchange(value);
  for (int lane = 0; lane < 32; ++lane) value = max(value, emulator::bits_as<int>(board[lane]));
  return value;
}
