// One level of a tree: each block factors its chunk of the panel. See tree.cuh.
#include "householder/tree.cuh"

// The first `call.SOURCE_ROWS` rows of a chunk are still in the user's matrix, which saves a pass to copy it.
enum Slot { PACKED, TAU, SOURCE };

KERNEL tree_factor(const Call call) {
  wait_for_previous_kernel();
  const Team team{call};
  const Chunk chunk{call};
  const Reflectors reflectors{team};

#pragma unroll 1
  for (int is_source = 0; is_source < 2; ++is_source) {
    const int first = is_source ? 0 : call.SOURCE_ROWS, end = is_source ? call.SOURCE_ROWS : M;
    chunk.fetch(reflectors, is_source ? chunk.view<SOURCE>() : chunk.view<PACKED>(), first, end);
  }
  finish_copies();
  Team::sync();
  T a[Reflectors::R][Reflectors::C];
#pragma unroll
  for (int r = 0; r < Reflectors::R; ++r) {
#pragma unroll
    for (int c = 0; c < Reflectors::C; ++c) a[r][c] = reflectors.packed(team.row_at(r), team.column_at(c));
  }
  Team::sync();

  reflectors.factor(a);
  chunk.for_each_entry(chunk.view<PACKED>(), 0, M, [&](int i, int j, T* entry, bool is_owned) {
    if (is_owned) *entry = reflectors.packed(i, j);
  });
  if (team.rank < W) chunk.factors<TAU>()[team.rank] = reflectors.tau[team.rank];
}
