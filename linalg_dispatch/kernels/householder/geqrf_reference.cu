// The reference kernel of geqrf.cu.
#include "entry/reference.cuh"
#include "householder/householder_reference.cuh"

namespace reference = ld::householder::reference;

enum Slot { A, PACKED, TAU };

KERNEL geqrf_reference(const Call call) {
  wait_for_previous_kernel();
  const int m = call.M, n = call.N, steps = min(m, n);
  const reference::Lanes lanes(call.TEAM_ROWS, m);
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(lanes.height, n);
  T* const tau = arena.take<T>(steps);

  load_matrix(a, own_view<A>(call), m, n, lanes.height);
  reference::factor(lanes, a, m, n, tau);
  store_matrix(own_view<PACKED>(call), m, n, a);
  for_each_index(steps, [&](int k) { Tensor<TAU>{call}.element(own_matrix(call), k) = tau[k]; });
}
