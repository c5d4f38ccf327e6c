// The eigenvalues of a tridiagonal band in one thread, as LAPACK's sterf: Pal, Walker and Kahan's QR iteration, which
// works on the squares of what lies beside the diagonal. Parlett, The Symmetric Eigenvalue Problem, section 8.15.
//
// Against the iteration with rotations, a step has a shorter chain. And a split within a block needs no search: the
// shift is explicit, so it passes through a tiny entry unharmed.
#pragma once
#include "serial_spectral/hermitian.cuh"

namespace ld::serial_spectral {

template <class Real>
struct RootFreeIteration {
  // The band is taken down from the range of spectral/range.cuh, so that its squares are of moderate size. No square is
  // below LEAST, but for zero, which keeps all their ratios normal numbers.
  static constexpr Real DOWN = 0x1p-24, TINY = FLOOR<Real> * DOWN, LEAST = TINY * TINY;

  const Line<Real> d, e;

  // Leaves the values in `d`. Returns whether it converged. The loop is that of `iterate_tridiagonal`.
  INLINE bool run(int n) const {
#pragma unroll 4
    for (int i = 0; i < n; ++i) d[i] *= DOWN, e[i] = plus_abs2(LEAST, e[i] * DOWN);
    int first = n, last = n - 1;
#pragma unroll 1
    for (int sweeps = 0; sweeps < MOST_SWEEPS_A_VALUE * n; ++sweeps) {
#pragma unroll 1
      while (last > 0 && splits_after(last - 1)) --last;
      if (last == 0) break;
      // A block above is spared this one's shifts, which may be far larger than its own values.
      if (first >= last) first = start_of_block(e, last, [&](int i) { return splits_after(i); });
      sweep(first, last);
    }
#pragma unroll 4
    for (int i = 0; i < n; ++i) d[i] *= 1 / DOWN;
    return last == 0;
  }

 private:
  INLINE bool splits_after(int i) const {
    return e[i] <= abs2(fma(fabs(d[i]) + fabs(d[i + 1]), EPS<Real> / 4, 2 * TINY));
  }

  // Rounded properly, since a bias would add up over the sweeps. It is NaN for zero.
  INLINE static Real inverse_of(Real x) {
    const Real seed = quick_reciprocal(x);
    return fma(seed, fma(-x, seed, Real{1}), seed);
  }

  // `c` and `s` are the squares of a rotation's cosine and sine, and `p` that of the entry that it turns into.
  INLINE void sweep(int first, int last) const {
    const Real shift = d[last] + wilkinsons_offset((d[last - 1] - d[last]) / 2, e[last - 1]);
    Real gamma = d[first] - shift, p = gamma * gamma, c = 1, beside = e[first];

    // Gamma is that entry times a cosine, so it must vanish with it: the next step divides it by the entry.
    const auto flush = [&] {
      if (p <= LEAST) p = gamma = 0;
    };
    flush();
    Real r = p + beside;
    e[last] = 0;
#pragma unroll 1
    for (int i = first; i < last; ++i) {
      const Real inverse = inverse_of(r), s = beside * inverse, if_singular = c * beside;
      const Real over_c = r * inverse_of(p);  // beside the other reciprocal, not after it
      const Real next = d[i + 1], further = e[i + 1], old_gamma = gamma;
      c = p * inverse;
      gamma = fma(c, next - shift, -s * old_gamma);
      d[i] = old_gamma + (next - gamma);
      p = p > 0 ? gamma * (gamma * over_c) : if_singular;
      flush();
      beside = further, r = p + beside;
      e[i] = fma(s, r, LEAST);
    }
    d[last] = shift + gamma;
  }
};

}  // namespace ld::serial_spectral
