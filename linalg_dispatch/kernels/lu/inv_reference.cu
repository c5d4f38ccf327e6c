// The reference kernel of inv.cu.
#include "lu/elimination_reference_io.cuh"

enum Slot { A, INVERSE, INFO };

KERNEL inv_reference(const Call call) {
  wait_for_previous_kernel();
  const int n = call.N;
  Arena arena = own_arena(call);
  const Work a = arena.matrix<T>(n, n);
  const Scratch scratch(arena, n, n);

  load_matrix(a, own_view<A>(call), n, n, n);
  const int info = ld::lu::reference::invert(a, n, scratch);
  const View inverse = own_view<INVERSE>(call);
  in_order_of(inverse, n, n,
              [&](int i, int j) { inverse.at(i, scratch.origin[j]) = a(i, j) / Divisor<T>(scratch.diagonal[i]); });
  report<INFO>(call, info);
}
