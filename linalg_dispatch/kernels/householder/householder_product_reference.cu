// The reference kernel of householder_product.cu.
#include "householder/reflectors_reference_io.cuh"

enum Slot { PACKED, TAU, Q };

KERNEL householder_product_reference(const Call call) {
  wait_for_previous_kernel();
  const int m = call.M, count = static_cast<int>(call.width);
  const reference::Lanes lanes(call.TEAM_ROWS, m);
  Arena arena = own_arena(call);
  const Reflectors<PACKED, TAU> given(call, arena, count);
  const Work q = arena.matrix<T>(lanes.height, call.CHUNK);

  // If the tuned kernel holds all of Q at once, reflector k skips the rounds of columns before k's.
  const bool skips = call.N <= call.RHS_TILE * call.TEAM_COLUMNS;
  for_each_chunk(call, q, call.N, [&](const Columns& chunk) {
    const int first = chunk.first;
    for_each_entry(lanes.height, chunk.count, [&](int i, int c) { q(i, c) = i == first + c ? T{1} : T{}; });
    __syncthreads();
#pragma unroll 1
    for (int k = count - 1; k >= 0; --k) {
      const int skipped = skips ? k & -call.TEAM_COLUMNS : 0;
      reference::reflect(lanes, given.packed.view(), m, k, given.tau[k], q, max(skipped - first, 0), chunk.count);
    }
    chunk.store<Q>(m);
  });
}
