// The reference kernel of qr_panel.cu.
#include "entry/reference.cuh"
#include "householder/householder_reference.cuh"

namespace reference = ld::householder::reference;

enum Slot { PANEL, TAU };

KERNEL qr_panel_reference(const Call call) {
  wait_for_previous_kernel();
  const int rows = static_cast<int>(call.rows), width = static_cast<int>(call.width);
  const reference::Lanes lanes(call.TEAM_ROWS, call.M);
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(call.M, width);
  T* const tau = arena.take<T>(width);

  const View panel = own_view<PANEL>(call);
  load_matrix(a, panel, rows, width, call.M);
  reference::factor(lanes, a, call.M, width, tau);
  store_matrix(panel, rows, width, a);
  for_each_index(min(rows, width), [&](int k) { Tensor<TAU>{call}.matrix(own_matrix(call))[k] = tau[k]; });
}
