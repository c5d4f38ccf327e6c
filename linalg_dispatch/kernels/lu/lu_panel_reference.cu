// The reference kernel of lu_panel.cu. The panel stays in global memory: it may be larger than shared memory.
#include "lu/elimination_reference.cuh"

enum Slot { PANEL, PIVOTS, INFO, MOVES };

KERNEL lu_panel_reference(const Call call) {
  wait_for_previous_kernel();
  const View panel = view_of<PANEL>(call);
  Arena arena;
  Elimination lu([&](int i, int j) -> T& { return panel.data[i + j * panel.across]; }, call.rows, call.width, arena);

  lu.factor_in_runs(call.PIVOTING, 1, false);

  int* const moves = Tensor<MOVES, int>{call}.matrix(blockIdx.x);
  int* const pivots = Tensor<PIVOTS, int>{call}.matrix(blockIdx.x);
  for_each_index(lu.m, [&](int position) {
    const int source = lu.origin[position];
    if (source < lu.steps) moves[call.WIDTH + source] = position;
    if (position < lu.steps) {
      moves[position] = source;
      pivots[position] = static_cast<int>(call.start) + lu.pivots[position] + 1;
    }
  });
  report<INFO>(call, lu.info);
}
