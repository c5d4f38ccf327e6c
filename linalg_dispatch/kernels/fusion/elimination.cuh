// LU, its row swaps and determinant, and Cholesky, for generated kernels: see calling.cuh.
#pragma once
#include "cholesky/cholesky.cuh"
#include "fusion/calling.cuh"
#include "include/extended.cuh"
#include "lu/factor.cuh"

namespace ld::fusion {

template <class T, int M, int N, class Own>
struct TileAnd {
  T tile[SharedTile<T, M, N>::ELEMENTS];
  Own own;
};

// As LAPACK's getrf: L and U in one matrix, the pivots from 1, and `info`.
template <class T, int M, int N, int, bool PIVOTING, class Team, int BYTES, class A, class LU, class Pivots, class Info>
INLINE void factor_lu(const Team& team, Scratch<BYTES> scratch, const A& a, const LU& write_lu,
                      const Pivots& write_pivot, const Info& write_info) {
  with_memory<TileAnd<T, M, N, lu::Scratch<T, M, N, Team>>>(team, scratch, [&](auto& memory) {
    RegisterTile<T, M, N, Team> rows;
    rows.read(team, a);
    if constexpr (Team::SIZE == 1) {
      // `factor` would store each row at its position, which registers do not allow.
      int position[M];
      lu::eliminate<lu::Sweep::BELOW, PIVOTING>(team, rows, position, memory.tile, memory.own);
      share<M, N>(team, [&](int i, int j) {
        T entry = rows[0][j];
#pragma unroll
        for (int r = 1; r < M; ++r) entry = position[r] == i ? rows[r][j] : entry;
        write_lu(i, j, entry);
      });
    } else {
      const SharedTile<T, M, N> factors{memory.tile};
      lu::factor<PIVOTING, false>(team, rows, factors, memory.own);
      copy<M, N>(team, factors, write_lu);
    }
    copy<smaller(M, N), 1>(team, [&](int k, int) { return memory.own.pivots[k] + 1; }, write_pivot);
    const int info = lu::info(team, memory.own);
    if (team.rank == 0) write_info(0, 0, info);
  });
}

// B with LAPACK's row swaps applied, or with UNDO taken back. B is M x N, and there are STEPS pivots. One that is out
// of range makes every entry NaN.
template <class T, int M, int N, int, int STEPS, bool UNDO, class Team, int BYTES, class B, class Pivots, class Writer>
INLINE void swap_rows(const Team& team, Scratch<BYTES>, const B& b, const Pivots& pivots, const Writer& write) {
  share<M, 1>(team, [&](int i, int) {
    int row = i;
    bool is_valid = true;
#pragma unroll
    for (int step = 0; step < STEPS; ++step) {
      const int k = UNDO ? step : STEPS - 1 - step, other = pivots(k, 0) - 1;
      is_valid = is_valid && static_cast<unsigned>(other) < M;
      row = row == k ? other : row == other ? k : row;
    }
#pragma unroll
    for (int j = 0; j < N; ++j) {
      const T entry = pick<M>(team, is_valid ? row : 0, [&](int from) { return b(from, j); });
      write(i, j, is_valid ? entry : not_a_number<T>());
    }
  });
}

// From LU's results: the determinant, its sign, and the logarithm of its size.
template <class T, int M, int N, int, class Team, int BYTES, class LU, class Pivots, class Det, class Sign, class Log>
INLINE void determinant(const Team& team, Scratch<BYTES>, const LU& lu, const Pivots& pivots, const Det& write_det,
                        const Sign& write_sign, const Log& write_log) {
  Extended<T> product{T{1}, 0};
#pragma unroll
  for (int k = 0; k < N; ++k) product = product * Extended<T>::of(pivots(k, 0) == k + 1 ? lu(k, k) : -lu(k, k));
  if (team.rank != 0) return;
  write_det(0, 0, product.rounded());
  write_sign(0, 0, sign_of(product));
  write_log(0, 0, log_modulus(product));
}

// As LAPACK's potrf, on the lower triangle: L, and `info`.
template <class T, int M, int N, int, class Team, int BYTES, class A, class L, class Info>
INLINE void factor_cholesky(const Team& team, Scratch<BYTES> scratch, const A& a, const L& write_l,
                            const Info& write_info) {
  with_memory<TileAnd<T, N, N, cholesky::Scratch<T, N>>>(team, scratch, [&](auto& memory) {
    RegisterTile<T, N, N, Team> entries;
    entries.read(team, [&](int i, int j) { return i >= j ? a(i, j) : T{}; });
    const SharedTile<T, N, N> tile{memory.tile};
    if constexpr (Team::SIZE == 1) share<N, N>(team, [&](int i, int j) { tile(i, j) = T{}; });
    const int info = cholesky::factor(team, entries, tile, memory.own);
    copy<N, N>(team, cholesky::lower(tile, memory.own), write_l);
    if (team.rank == 0) write_info(0, 0, info);
  });
}

}  // namespace ld::fusion
