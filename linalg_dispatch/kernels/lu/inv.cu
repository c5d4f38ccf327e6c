// inv: Gauss-Jordan elimination in place. It needs no second matrix, and keeps every thread busy in every step.
// Like LAPACK's getri, it makes X A - I small.
#include "lu/elimination.cuh"

enum Slot { A, INVERSE, INFO };
constexpr int N = config::N;

KERNEL inv(const Arguments arguments) {
  wait_for_previous_kernel();
  const Team team{arguments};
  if (team.group_is_idle()) return;

  Elimination<N, N, Sweep::ALL_ROWS> sweep{team};
  sweep.factor<A>();
  sweep.publish_origins();
  Team::sync();

  // The row swaps of A are column swaps of its inverse. Each row has yet to be divided by its pivot.
  using Result = Tile<N, N, Tensor<INVERSE>::ROW_MAJOR>;
  const Result tile{team.tile_memory(team.seat)};
  constexpr int C = decltype(sweep)::C;
  int destination[C];
#pragma unroll
  for (int c = 0; c < C; ++c) destination[c] = sweep.shared.origin[min(sweep.column_at(c), N - 1)];
#pragma unroll
  for (int r = 0; r < local_rows(N); ++r) {
    if (!has_row<N>(team, r)) continue;
    const Divisor<T> pivot(sweep.shared.diagonal[sweep.position[r]]);
#pragma unroll
    for (int c = 0; c < C; ++c) {
      if (sweep.has_column(c)) tile(sweep.position[r], destination[c]) = sweep.a[r][c] / pivot;
    }
  }
  Team::sync();
  store_matrices<INVERSE, N, N>(team, [&](int seat, int i, int j) { return Result{team.tile_memory(seat)}(i, j); });
  team.report<INFO>(sweep.info());
}
