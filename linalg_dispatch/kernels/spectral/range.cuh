// The range that the spectral kernels work in. Each matrix is scaled by a power of two until its largest entry is near
// 2^TOP. As in LAPACK that is high up, where squares just cannot overflow, to leave the most room for small entries.
#pragma once
#include "arguments.cuh"

constexpr bool IS_SINGLE = sizeof(Real) == 4;
constexpr int TOP = IS_SINGLE ? 48 : 400;
constexpr Real EPS = IS_SINGLE ? 0x1p-23 : 0x1p-52;

// An entry beside the diagonal that is below this, eps^2 of the largest, counts as zero whatever its neighbours are.
constexpr Real FLOOR = (IS_SINGLE ? 0x1p48 : 0x1p400) * EPS * EPS;

// A smaller sum of squares may have lost digits to underflow. Its terms are far below the floor, and are dropped.
constexpr Real LEAST_SQUARES = IS_SINGLE ? 0x1p-100 : 0x1p-900;

// 1 / sqrt(x) for a normal x, to the last bit or so. It takes a third of the time of IEEE's root and division.
INLINE Real inverse_root(Real x) {
  const Real seed = rough_inverse_root(x), error = fma(-(x * seed), seed, Real{1});
  if constexpr (IS_SINGLE) return fma(seed * Real{0.5}, error, seed);
  else return fma(seed * error, fma(error, Real{0.375}, Real{0.5}), seed);
}

constexpr Real BEYOND_ALL = IS_SINGLE ? 0x1p127 : 0x1p1023;

// 1 / x for an x of moderate size that is not zero, to an ulp. For a float that is a single instruction.
INLINE Real quick_reciprocal(Real x) {
  const Real seed = rough_reciprocal(x), error = fma(-x, seed, Real{1});
  return IS_SINGLE ? seed : fma(seed, fma(error, error, error), seed);
}
