// The reference kernel of det.cu.
#include "lu/determinant_io.cuh"
#include "lu/elimination_reference_io.cuh"

enum Slot { A, VALUE, LU = config::LOGARITHM ? 3 : 2 };

KERNEL det_reference(const Call call) {
  wait_for_previous_kernel();
  const int n = call.N;
  const TeamShape tuned{call.TEAM_ROWS, call.TEAM_COLUMNS};
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(n, n);
  const Scratch scratch(arena, n, n);

  load_matrix(a, own_view<A>(call), n, n, n);
  ld::lu::reference::factor(tuned, call.IN_PANELS, a, n, n, true, scratch);
  if constexpr (config::KEEP_FACTORS) store_factors<LU>(call, a, n, n, scratch);
  const Extended<T> determinant = ld::lu::reference::determinant(tuned, n, scratch);
  if (threadIdx.x == 0) store_determinant<VALUE>(call, own_matrix(call), determinant);
}
