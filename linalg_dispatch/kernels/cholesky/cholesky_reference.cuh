// The factorisation of cholesky.cuh, for the reference kernel.
#pragma once
#include "include/block_loops.cuh"
#include "include/matrix.cuh"

namespace ld::cholesky::reference {

// A = L L^H, n x n.
//
//   a              in: the lower triangle of A. Out: that of L, but for a factor below the diagonal of each column.
//                  The upper triangle is overwritten with the multipliers.
//   inverse_root   out: those factors
//
// Returns `info`, as `cholesky::factor` does. Ends with a barrier.
template <class T>
INLINE int factor(ColumnMajor<T> a, int n, RealOf<T>* inverse_root) {
  using Real = RealOf<T>;
  constexpr int PANEL = 8;
  int info = 0;
#pragma unroll 1
  for (int start = 0; start < n; start += PANEL) {
    const int end = min(start + PANEL, n);
    // A panel takes all the earlier columns at once, so that an entry is read and written once and not at each step.
    for_each_entry(start ? n - start : 0, end - start, [&](int down, int across) {
      const int i = start + down, j = start + across;
      if (i < j) return;
      T value = a(i, j);
#pragma unroll 4
      for (int k = 0; k < start; ++k) value = minus_product(value, a(k, i), conj(a(j, k)));
      a(i, j) = value;
    });
    __syncthreads();

#pragma unroll 1
    for (int k = start; k < end; ++k) {
      const Real pivot = real_part(a(k, k));
      if (info == 0 && !(pivot > 0)) info = k + 1;
      const Pivot<Real> divisor(pivot);
      for_each_entry(n - k - 1, end - k, [&](int down, int across) {
        const int i = k + 1 + down, j = k + across;
        const T multiplier = a(i, k) / divisor;
        if (j == k) a(k, i) = multiplier;
        else if (i >= j) a(i, j) = minus_product(a(i, j), multiplier, conj(a(j, k)));
      });
      __syncthreads();
    }
  }

  for_each_index(n, [&](int j) {
    const Real root = sqrt(real_part(a(j, j)));
    a(j, j) = from_real<T>(root);
    inverse_root[j] = 1 / root;
  });
  __syncthreads();
  return info;
}

}  // namespace ld::cholesky::reference
