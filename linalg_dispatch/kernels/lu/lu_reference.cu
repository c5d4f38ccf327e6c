// The reference kernel of lu.cu.
#include "lu/elimination_reference_io.cuh"
#include "lu/unpacking.cuh"

enum Slot { A, P, L, U };

KERNEL lu_reference(const Call call) {
  wait_for_previous_kernel();
  const int m = call.M, n = call.N, steps = min(m, n);
  const TeamShape tuned{call.TEAM_ROWS, call.TEAM_COLUMNS};
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(m, n);
  const Scratch scratch(arena, m, n);

  load_matrix(a, own_view<A>(call), m, n, m);
  ld::lu::reference::factor(tuned, call.IN_PANELS, a, m, n, call.PIVOTING, scratch);
  if (call.PIVOTING) {
    store_matrix(own_view<P>(call), m, m, [&](int i, int j) { return scratch.origin[j] == i ? T{1} : T{}; });
  }
  store_matrix(own_view<L>(call), m, steps, [&](int i, int j) { return ld::lu::in_lower(a(i, j), i, j); });
  store_matrix(own_view<U>(call), steps, n, [&](int i, int j) { return ld::lu::in_upper(a(i, j), i, j); });
}
