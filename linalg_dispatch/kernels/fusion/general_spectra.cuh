// The eigenproblem of a general matrix, for generated kernels: see calling.cuh. It always works in shared memory.
#pragma once
#include "fusion/calling.cuh"
#include "schur/eig.cuh"

namespace ld::fusion {

// The values, the vectors if VECTORS, and `info`. The team has at least N threads.
template <class T, int M, int N, int, bool VECTORS, class Team, int BYTES, class A, class W, class V, class Info>
INLINE void eig(const Team& team, Scratch<BYTES> scratch, const A& a, const W& write_w, const V& write_v,
                const Info& write_info) {
  const schur::WarpCrew crew{{team.rank < N ? team.rank : spectral::NO_LANE, N}, team.seat * Team::SIZE};
  const schur::Eig<T, VECTORS> found(crew, Arena{scratch.memory}, a, N);
  copy<N, 1>(team, [&](int j, int) { return found.value(j); }, write_w);
  if constexpr (VECTORS) copy<N, N>(team, [&](int i, int j) { return found.vector(i, j); }, write_v);
  if (team.rank == 0) write_info(0, 0, found.info());
}

}  // namespace ld::fusion
