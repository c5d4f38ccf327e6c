// The reference kernel of product.cu.
#include "entry/reference.cuh"

enum Slot { A, B, RESULT };
constexpr int TILE = 4;

// Stores entry (i, j) of the product wherever it belongs. Mirroring stores it twice, and leaves the others unstored.
INLINE void store(const Call& call, const View& result, int i, int j, T sum) {
  const bool is_kept = j - i >= call.LOWEST_DIAGONAL && j - i <= call.HIGHEST_DIAGONAL;
  sum = sum * (call.TWICE_THE_SCALE / Real{2});
  if (is_kept || !call.MIRRORED) result.at(i, j) = is_kept ? sum : T{};
  if (is_kept && call.MIRRORED && i != j) result.at(j, i) = conj(sum);
}

// For tiny matrices. A thread takes an entry, and reads its operands from global memory.
INLINE void by_entries(const Call& call, const View& a, const View& b, const View& result) {
  in_order_of(result, call.M, call.N, [&](int i, int j) {
    T sum{};
#pragma unroll 4
    for (int k = 0; k < call.INNER; ++k) sum = plus_product(sum, a(i, k), b(k, j));
    store(call, result, i, j, sum);
  });
}

// A thread takes a tile, whose rows and columns are dealt out in turn so that neighbours read neighbours.
INLINE void by_tiles(const Call& call, const View& a, const View& b, const View& result) {
  const int m = call.M, n = call.N, inner = call.INNER, down = ceil_div(m, TILE), across = ceil_div(n, TILE);
  Arena arena = own_arena(call);
  const Work left = arena.matrix<T>(TILE * down, inner), right = arena.matrix<T>(TILE * across, inner);
  load_matrix(left, a, m, inner, TILE * down);
  load_matrix(right, b.transposed(), n, inner, TILE * across);

  in_order_of(result, down, across, [&](int i, int j) {
    T sums[TILE][TILE] = {};
#pragma unroll 1
    for (int k = 0; k < inner; ++k) {
#pragma unroll
      for (int r = 0; r < TILE; ++r) {
#pragma unroll
        for (int c = 0; c < TILE; ++c) {
          sums[r][c] = plus_product(sums[r][c], left(i + r * down, k), right(j + c * across, k));
        }
      }
    }
#pragma unroll
    for (int r = 0; r < TILE; ++r) {
#pragma unroll
      for (int c = 0; c < TILE; ++c) {
        if (i + r * down < m && j + c * across < n) store(call, result, i + r * down, j + c * across, sums[r][c]);
      }
    }
  });
}

KERNEL product_reference(const Call call) {
  wait_for_previous_kernel();
  const View a = own_view<A>(call), b = own_view<B>(call), result = own_view<RESULT>(call);
  if (call.TILED) by_tiles(call, a, b, result);
  else by_entries(call, a, b, result);
}
