// One level of a tree: each block multiplies its chunk of X by that chunk's Q or its adjoint. See tree.cuh.
#include "householder/tree_columns.cuh"

enum Slot { PACKED, TAU, X };

KERNEL tree_apply(const Call call) {
  wait_for_previous_kernel();
  const Team team{call};
  const Chunk chunk{call};
  const Reflectors reflectors{team};

  chunk.fetch(reflectors, chunk.view<PACKED>(), 0, M);
  if (team.rank < W) start_copy(&reflectors.tau[team.rank], chunk.factors<TAU>() + team.rank);
  finish_copies();
  Team::sync();

#pragma unroll 1
  for (int j = call.FIRST_COLUMN + blockIdx.y * W + team.column; j < call.END_COLUMN; j += gridDim.y * W) {
    __syncwarp();  // see for_each_chunk
    WarpColumns<X> columns{team, chunk, j, Team::COLUMNS};
    columns.load();
    if constexpr (config::ADJOINT) reflectors.apply_adjoint(columns.x);
    else reflectors.apply<false>(columns.x);
    columns.store();
  }
}
