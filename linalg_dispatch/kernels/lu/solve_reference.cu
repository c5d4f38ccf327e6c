// The reference kernel of solve.cu.
#include "lu/elimination_reference_io.cuh"
#include "substitution/substitution_reference.cuh"

enum Slot { A, B, X, INFO, LU, PIVOTS };
using ld::substitution::System;

KERNEL solve_reference(const Call call) {
  wait_for_previous_kernel();
  const int n = call.N;
  const TeamShape tuned{call.TEAM_ROWS, call.TEAM_COLUMNS};
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(n, n), x = arena.matrix<T>(n, call.CHUNK);
  const Scratch scratch(arena, n, n);

  load_matrix(a, own_view<A>(call), n, n, n);
  const int info = ld::lu::reference::factor(tuned, call.IN_PANELS, a, n, n, true, scratch);
  report<INFO>(call, info);
  if constexpr (config::KEEP_FACTORS) {
    if (blockIdx.y == 0) store_factors<LU>(call, a, n, n, scratch);
  }

  const ld::substitution::Steps steps{call.LEFT ? System::LU : System::LU_TRANSPOSED};
  for_each_chunk(call, x, call.columns, [&](const Columns& chunk) {
    chunk.load<B>(n, n, steps.permutes_b() ? scratch.origin : nullptr);
    ld::substitution::reference::solve(steps, call.LEFT ? a.view() : a.view().transposed(), n, x, chunk.count);
    chunk.store<X>(n, steps.permutes_x() ? scratch.origin : nullptr);
  });
}
