// The inverse of inverse.cuh, for the reference kernel.
#pragma once
#include "substitution/substitution_reference.cuh"

namespace ld::cholesky::reference {

// A^-1 for A = L L^H, n x n. The tuned form skips the zeros of Z by whole rounds of its team, so this does.
//
//   l         in: L
//   z         overwritten with L^-H
//   inverse   out: both triangles. A barrier must come before another thread reads them.
//
// It fails as `cholesky::invert` does.
template <class T>
INLINE void invert(TeamShape tuned, const StridedMatrix<T>& l, int n, ColumnMajor<T> z,
                   const StridedMatrix<T>& inverse) {
  const auto first_of_round = [&](int j) { return j & -tuned.columns; };
  const auto is_live = [&](int i, int j) { return (i & -tuned.rows) < first_of_round(j) + tuned.columns; };

  for_each_entry(n, n, [&](int i, int j) { z(i, j) = i == j ? T{1} : T{}; });
  __syncthreads();
  substitution::reference::substitute(l.adjoint(), n, false, false, z, n, is_live);

  for_each_entry(n, n, [&](int i, int j) {
    if (i > j) return;
    T sum{};
#pragma unroll 4
    for (int k = first_of_round(j); k < n; ++k) sum = plus_product(sum, z(i, k), conj(z(j, k)));
    inverse.at(j, i) = conj(sum);
    inverse.at(i, j) = i < j ? sum : from_real<T>(real_part(sum));
  });
}

}  // namespace ld::cholesky::reference
