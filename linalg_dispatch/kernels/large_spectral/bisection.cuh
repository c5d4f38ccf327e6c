// The eigenvalues of a tridiagonal band, or the singular values of a bidiagonal one, by Sturm counts.
//
// The search is over the floating-point numbers in their order, and ends between two neighbours. So it cannot fail,
// and a tiny singular value has as many digits as a large one: Demmel and Kahan, "Accurate singular values of
// bidiagonal matrices" (1990). Each value is found by itself, which gives a GPU n chains where QR iteration has one.
#pragma once
#include "spectral/band.cuh"

namespace ld::large_spectral {

// A number's place among all of its type, counted from zero in either direction.
INLINE long long place_of(float x) { return __float_as_int(x); }
INLINE long long place_of(double x) {
  return static_cast<long long>(__double2hiint(x)) << 32 | static_cast<unsigned>(__double2loint(x));
}

template <class Real>
INLINE Real number_at(long long place) {
  const long long bits = place < 0 ? -place : place;
  Real size;
  if constexpr (spectral::IS_SINGLE<Real>) size = __int_as_float(static_cast<int>(bits));
  else size = __hiloint2double(static_cast<int>(bits >> 32), static_cast<int>(bits));
  return place < 0 ? -size : size;
}

// The pivots of L D L^T for the band less x. As many are negative as eigenvalues lie below x.
template <bool SINGULAR, class Real>
struct Pivots {
  static constexpr Real LEAST = spectral::IS_SINGLE<Real> ? 0x1p-126 : 0x1p-1022;

  Real last = 1;
  int negative = 0;

  // The coupling is not squared first, which would underflow. After an infinite pivot the next is right again.
  INLINE void add(Real coupling, Real shifted_diagonal) {
    last = fma(-coupling, quotient(coupling, last), shifted_diagonal);
    negative += last <= 0;
    if (last == 0) last = -LEAST;
  }

  // The quick ones err by two ulps, as if the coupling were off by one. A bidiagonal's diagonal counts as couplings,
  // and the values of a diagonal matrix are to be exact, so SINGULAR goes without them.
  INLINE static Real quotient(Real x, Real y) {
    if constexpr (SINGULAR) return x / y;
    else if constexpr (spectral::IS_SINGLE<Real>) return __fdividef(x, y);  // which takes a y over 2^126 for infinite
    else return fabs(y) > 0x1p-990 && fabs(y) < 0x1p990 ? x * spectral::quick_reciprocal(y) : x / y;
  }
};

// How many values are at most x. The singular values are the upper half of the eigenvalues of a band with a diagonal of
// zeros, and the bidiagonal's entries beside it.
template <bool SINGULAR, class Real>
INLINE int count_up_to(const spectral::BandRow<Real>* band, int n, Real x) {
  Pivots<SINGULAR, Real> pivots;
  Real coupling = 0;
#pragma unroll 4
  for (int i = 0; i < n; ++i) {
    const spectral::BandRow<Real> row = band[i];
    pivots.add(coupling, SINGULAR ? -x : row.diagonal - x);
    if (SINGULAR) pivots.add(row.diagonal, -x);
    coupling = row.beside;
  }
  return pivots.negative - (SINGULAR ? n : 0);
}

// The value that has `below` others before it.
//
//   band    in: n rows. Singular values keep their digits down to the least normal number if its entries are near 1.
//   bound   in: on the size of any value
//   lanes   in: neighbours that seek the same value, a power of two. Each tries a point of its own.
//
// The whole warp must call it. The values come out in order even where rounding makes the counts disagree, since all
// searches try the same points until a count parts them.
template <bool SINGULAR, class Real>
INLINE Real bisect(const spectral::BandRow<Real>* band, int n, int below, Real bound, int lanes) {
  const int lane = threadIdx.x % 32, own = lane % lanes;
  long long high = place_of(bound), low = SINGULAR ? -1 : -high;  // the value is above `low`, and at most `high`
#pragma unroll 1
  while (__ballot_sync(WHOLE_WARP, low + 1 < high)) {
    const unsigned long long width = static_cast<unsigned long long>(high) - low;
    const unsigned long long stride = (width - 1) / (lanes + 1) + 1;
    const auto point = [&](int k) { return static_cast<long long>(low + min((k + 1) * stride, width)); };
    const bool is_above = point(own) == high || count_up_to<SINGULAR>(band, n, number_at<Real>(point(own))) > below;
    const unsigned votes = __ballot_sync(WHOLE_WARP, is_above) >> (lane - own);
    int first = 0;
    while (first < lanes && !(votes >> first & 1)) ++first;
    const long long new_low = first > 0 ? point(first - 1) : low;
    high = first < lanes ? point(first) : high, low = new_low;
  }
  return number_at<Real>(high);
}

}  // namespace ld::large_spectral
