// Hermitian eigenproblems and singular values, for generated kernels: see calling.cuh. Without VECTORS, their writers
// are not called.
#pragma once
#include "fusion/calling.cuh"
#include "spectral/eigh.cuh"
#include "spectral/svd.cuh"

namespace ld::fusion {

// Of the lower triangle: the values, the vectors and `info`.
template <class T, int M, int N, int, bool VECTORS, class Team, int BYTES, class A, class W, class V, class Info>
INLINE void eigh(const Team& team, Scratch<BYTES> scratch, const A& a, const W& write_w, const V& write_v,
                 const Info& write_info) {
  with_memory<spectral::EighScratch<T, N, Team>>(team, scratch, [&](auto& memory) {
    const auto found = spectral::eigh<VECTORS>(team, a, memory);
    copy<N, 1>(team, [&](int j, int) { return found.value(j); }, write_w);
    if constexpr (VECTORS) copy<N, N>(team, [&](int i, int j) { return found.vector(i, j); }, write_v);
    if (team.rank == 0) write_info(0, 0, found.info());
  });
}

// U, the values, V and `info`.
template <class T, int M, int N, int, bool VECTORS, bool FULL, class Team, int BYTES, class A, class U, class S, class V,
          class Info>
INLINE void svd(const Team& team, Scratch<BYTES> scratch, const A& a, const U& write_u, const S& write_s,
                const V& write_v, const Info& write_info) {
  constexpr int K = smaller(M, N);
  with_memory<spectral::SvdScratch<T, M, N, Team, FULL>>(team, scratch, [&](auto& memory) {
    const auto found = spectral::svd<VECTORS>(team, a, memory);
    copy<K, 1>(team, [&](int j, int) { return found.value(j); }, write_s);
    if constexpr (VECTORS) {
      copy<M, FULL ? M : K>(team, [&](int i, int j) { return found.u(i, j); }, write_u);
      copy<N, FULL ? N : K>(team, [&](int i, int j) { return found.v(i, j); }, write_v);
    }
    if (team.rank == 0) write_info(0, 0, found.info());
  });
}

}  // namespace ld::fusion
