// The reference kernel of qr_apply.cu. It reads the reflectors from global memory.
#include "entry/reference.cuh"
#include "householder/householder_reference.cuh"

namespace reference = ld::householder::reference;

enum Slot { PANEL, TAU, X };

KERNEL qr_apply_reference(const Call call) {
  wait_for_previous_kernel();
  const int rows = static_cast<int>(call.rows), width = static_cast<int>(call.width);
  const reference::Lanes lanes(call.TEAM_ROWS, call.M);
  const View panel = own_view<PANEL>(call);
  const T* const tau = Tensor<TAU>{call}.matrix(own_matrix(call));

  for_each_chunk(call, own_arena(call).matrix<T>(call.M, call.CHUNK), call.columns, [&](const Columns& chunk) {
    chunk.load<X>(rows, call.M);
    // The tuned kernel pads a narrow panel to N reflectors, with zeros.
#pragma unroll 1
    for (int step = 0; step < call.N; ++step) {
      const int k = call.ADJOINT ? step : call.N - 1 - step;
      const T stored = k < width ? tau[k] : T{}, factor = call.ADJOINT ? conj(stored) : stored;
      reference::reflect(lanes, panel, k < width ? rows : 0, k, factor, chunk.x, 0, chunk.count);
    }
    chunk.store<X>(rows);
  });
}
