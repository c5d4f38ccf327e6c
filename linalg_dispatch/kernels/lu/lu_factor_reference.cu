// The reference kernel of lu_factor.cu.
#include "lu/elimination_reference_io.cuh"

enum Slot { A, LU, PIVOTS, INFO };

KERNEL lu_factor_reference(const Call call) {
  wait_for_previous_kernel();
  const int m = call.M, n = call.N;
  const TeamShape tuned{call.TEAM_ROWS, call.TEAM_COLUMNS};
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(m, n);
  const Scratch scratch(arena, m, n);

  load_matrix(a, own_view<A>(call), m, n, m);
  const int info = ld::lu::reference::factor(tuned, call.IN_PANELS, a, m, n, call.PIVOTING, scratch);
  store_factors<LU>(call, a, m, n, scratch);
  report<INFO>(call, info);
}
