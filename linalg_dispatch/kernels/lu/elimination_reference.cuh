// The algorithms of factor.cuh, inverse.cuh and determinant.cuh, for the reference kernels. Here rows do move.
#pragma once
#include "include/block_loops.cuh"
#include "include/extended.cuh"
#include "include/matrix.cuh"
#include "lu/pivoting.cuh"
#include "lu/runs.cuh"

namespace ld::lu::reference {

// For one elimination of an m x n matrix. The whole block makes it.
template <class T>
struct Scratch {
  T *const multipliers, *const pivot_row, *const diagonal;
  int *const pivots, *const origin;  // LAPACK's, but from 0; and the row of the input that ends at each position

  INLINE Scratch(Arena& arena, int m, int n)
      : multipliers(arena.take<T>(m)), pivot_row(arena.take<T>(n)), diagonal(arena.take<T>(min(m, n))),
        pivots(arena.take<int>(min(m, n))), origin(arena.take<int>(m)) {
    for_each_index(m, [&](int i) { origin[i] = i; });
  }
};

// Every warp searches the whole column, which spares a barrier. A matrix may have only a part of a warp.
template <class T>
INLINE int choose_pivot(ColumnMajor<T> a, int m, int k) {
  T best[1] = {};
  int position[1] = {-1};
  const int lanes = min(blockDim.x, 32u);
#pragma unroll 1
  for (int i = k + threadIdx.x % 32; i < m; i += lanes) {
    if (const T entry = a(i, k); position[0] < 0 || is_larger(entry, best[0])) best[0] = entry, position[0] = i;
  }
  const auto max_over_lanes = [&](int key) {
    return lanes == 32 ? warp_max(key) : over_lanes(key, lanes, [](int a, int b) { return max(a, b); });
  };
  return largest_entry(best, position, k, max_over_lanes).position;
}

// Swaps the pivot's row into place, and posts it and the multipliers. Ends with a barrier.
template <class T>
INLINE void begin_step(ColumnMajor<T> a, int m, int n, int k, bool pivoting, bool clears_above,
                       const Scratch<T>& shared, int& info) {
  const int chosen = pivoting ? choose_pivot(a, m, k) : k;
  __syncthreads();
  for_each_index(n, [&](int j) {
    shared.pivot_row[j] = a(chosen, j);
    a(chosen, j) = a(k, j);
    a(k, j) = shared.pivot_row[j];
  });
  __syncthreads();

  const T pivot = shared.pivot_row[k];
  if (info == 0 && is_zero(pivot)) info = k + 1;
  if (threadIdx.x == 0) {
    const int leaving = shared.origin[k];
    shared.origin[k] = shared.origin[chosen];
    shared.origin[chosen] = leaving;
    shared.pivots[k] = chosen;
    shared.diagonal[k] = pivot;
  }
  const Pivot<T> divisor = divisor_of(pivot);
  for_each_index(m, [&](int i) {
    shared.multipliers[i] = i > k || (clears_above && i < k) ? a(i, k) / divisor : T{};
  });
  __syncthreads();
}

// A = P L U, as by the tuned team. In single steps its finished rows take part with a multiplier of zero, and so do the
// finished columns of the current run. In panels neither do.
//
//   a        in: A, m x n. Out: L and U.
//   shared   out: `pivots`, `diagonal` and `origin`
//
// Returns `info`. Ends with a barrier.
template <class T>
INLINE int factor(TeamShape tuned, bool in_panels, ColumnMajor<T> a, int m, int n, bool pivoting,
                  const Scratch<T>& shared) {
  const int run = tuned.columns * columns_in_a_run<T>(ceil_div(m, tuned.rows), ceil_div(n, tuned.columns));
  int info = 0;
#pragma unroll 1
  for (int k = 0; k < min(m, n); ++k) {
    begin_step(a, m, n, k, pivoting, false, shared, info);
    const int top = in_panels ? k + 1 : 0, first = in_panels ? k : k - k % run;
    for_each_entry(m - top, n - first, [&](int down, int across) {
      const int i = top + down, j = first + across;
      const T updated = minus_product(a(i, j), shared.multipliers[i], j > k ? shared.pivot_row[j] : T{});
      if (j == k && i > k) a(i, j) = shared.multipliers[i];
      else if (j != k || tuned.columns > 1) a(i, j) = updated;
    });
    __syncthreads();
  }
  return info;
}

// Gauss-Jordan elimination.
//
//   a        in: A, n x n. Out: X = A^-1 with its columns swapped, and its rows yet to be divided by their pivots:
//            X(i, origin[j]) is a(i, j) / diagonal[i].
//   shared   out: `pivots`, `diagonal` and `origin`
//
// Returns `info`. Ends with a barrier.
template <class T>
INLINE int invert(ColumnMajor<T> a, int n, const Scratch<T>& shared) {
  const T* const multipliers = shared.multipliers;
  int info = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    begin_step(a, n, n, k, true, true, shared, info);
    for_each_entry(n, n, [&](int i, int j) {
      a(i, j) = j != k ? minus_product(a(i, j), multipliers[i], shared.pivot_row[j]) : i != k ? -multipliers[i] : T{1};
    });
    __syncthreads();
  }
  return info;
}

// det A, from the scratch of `factor`. Products round, so the pivots are dealt out as over a column of the tuned team.
template <class T>
INLINE Extended<T> determinant(TeamShape tuned, int n, const Scratch<T>& shared) {
  Extended<T> product{T{1}, 0};
#pragma unroll 1
  for (int first = 0; first < n; first += tuned.rows) {
    const int k = first + (threadIdx.x & (tuned.rows - 1));
    const T entry = k >= n ? T{1} : shared.pivots[k] == k ? shared.diagonal[k] : -shared.diagonal[k];
    product = product * Extended<T>::of(entry);
  }
  return over_lanes(product, tuned.rows, [](Extended<T> x, Extended<T> y) { return x * y; });
}

}  // namespace ld::lu::reference
