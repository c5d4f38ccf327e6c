// The reference kernel of substitute.cu and substitute_streamed.cu.
// Each band waits for its part of the factor, so that is staged in shared memory where it fits.
#include "entry/reference.cuh"
#include "substitution/origins.cuh"
#include "substitution/substitution_reference.cuh"

// Only an LU system has pivots.
enum Slot { FACTOR, PIVOTS, B = config::TENSORS - 2, X = config::TENSORS - 1 };

KERNEL substitute_reference(const Call call) {
  wait_for_previous_kernel();
  const int n = static_cast<int>(call.rows);
  const ld::substitution::Steps steps{static_cast<ld::substitution::System>(call.SYSTEM), call.UNIT_DIAGONAL != 0};
  Arena arena = own_arena(call);
  const Work x = arena.matrix<T>(n, call.CHUNK);
  const Work staged = arena.matrix<T>(n, call.STAGED ? n : 0);
  int* const origin = arena.take<int>(n);

  View factor = own_view<FACTOR>(call);
  if (call.STAGED) {
    load_entries(staged, factor, n, n, [&](int i, int j) {
      return i >= j ? steps.forward() || i == j : steps.backward() && !steps.backward_on_adjoint();
    });
    factor = staged.view();
  }

  // The space for the unknowns is free until the first right-hand sides come.
  constexpr bool PIVOTED = config::TENSORS == 4;
  const auto pivot = [&](int k) { return Tensor<PIVOTS, int>{call}.element(own_matrix(call), k); };
  const bool valid = !PIVOTED || ld::substitution::find_origins(n, pivot, reinterpret_cast<int*>(x.data), origin);

  for_each_chunk(call, x, call.columns, [&](const Columns& chunk) {
    chunk.load<B>(n, n, PIVOTED && steps.permutes_b() ? origin : nullptr);
    ld::substitution::reference::solve(steps, factor, n, x, chunk.count, call.STREAMED);
    if (!valid) for_each_entry(n, chunk.count, [&](int i, int c) { x(i, c) = not_a_number<T>(); });
    chunk.store<X>(n, PIVOTED && steps.permutes_x() ? origin : nullptr);
  });
}
