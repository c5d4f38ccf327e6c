// The reference kernel of cholesky_inverse.cu.
#include "cholesky/inverse_reference.cuh"
#include "entry/reference.cuh"

enum Slot { FACTOR, INVERSE };

KERNEL cholesky_inverse_reference(const Call call) {
  wait_for_previous_kernel();
  const int n = call.N;
  const Work z = own_arena(call).matrix<T>(n, n);
  const TeamShape tuned{call.TEAM_ROWS, call.TEAM_COLUMNS};
  ld::cholesky::reference::invert(tuned, own_view<FACTOR>(call), n, z, own_view<INVERSE>(call));
}
