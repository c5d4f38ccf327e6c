// The reference kernel of cholesky_inverse.cu.
#include "cholesky/inverse_reference.cuh"
#include "entry/reference.cuh"

enum Slot { FACTOR, INVERSE };

KERNEL cholesky_inverse_reference(const Call call) {
  wait_for_previous_kernel();
  const int n = call.N;
  Arena arena = own_arena(call);
  const Work z = arena.matrix<T>(n, n), staged = arena.matrix<T>(n, call.STAGED ? n : 0);
  View factor = own_view<FACTOR>(call);
  if (call.STAGED) {
    load_entries(staged, factor, n, n, [](int i, int j) { return i >= j; });
    factor = staged.view();
  }
  const TeamShape tuned{call.TEAM_ROWS, call.TEAM_COLUMNS};
  ld::cholesky::reference::invert(tuned, factor, n, z, own_view<INVERSE>(call));
}
