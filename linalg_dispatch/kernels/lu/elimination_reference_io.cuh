// What the reference kernels that eliminate a matrix share.
#pragma once
#include "entry/reference.cuh"
#include "lu/elimination_reference.cuh"

using Scratch = ld::lu::reference::Scratch<T>;

// Writes the outputs LU and, in the next slot, pivots.
template <int LU_SLOT>
INLINE void store_factors(const Call& call, Work factors, int m, int n, const Scratch& scratch) {
  store_matrix(own_view<LU_SLOT>(call), m, n, factors);
  const Tensor<LU_SLOT + 1, int> swaps{call};
  for_each_index(min(m, n), [&](int k) { swaps.element(own_matrix(call), k) = scratch.pivots[k] + 1; });
}
