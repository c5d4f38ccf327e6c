// The reference kernel of ormqr.cu.
#include "householder/reflectors_reference_io.cuh"

enum Slot { PACKED, TAU, B, X };

KERNEL ormqr_reference(const Call call) {
  wait_for_previous_kernel();
  const int m = call.M, count = min(m, call.N);
  const reference::Lanes lanes(call.TEAM_ROWS, m);
  Arena arena = own_arena(call);
  const Reflectors<PACKED, TAU> given(call, arena, count);

  for_each_chunk(call, arena.matrix<T>(lanes.height, call.CHUNK), call.columns, [&](const Columns& chunk) {
    chunk.load<B>(m, lanes.height);
#pragma unroll 1
    for (int step = 0; step < count; ++step) {
      const int k = call.ADJOINT ? step : count - 1 - step;
      const T factor = call.ADJOINT ? conj(given.tau[k]) : given.tau[k];
      reference::reflect(lanes, given.packed.view(), m, k, factor, chunk.x, 0, chunk.count);
    }
    chunk.store<X>(m);
  });
}
