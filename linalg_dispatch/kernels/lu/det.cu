// det and slogdet: the product of U's diagonal, with a sign for each row swap.
#include "lu/determinant.cuh"
#include "lu/elimination.cuh"

enum Slot { A, VALUE, LU = config::LOGARITHM ? 3 : 2 };
constexpr int N = config::N;

KERNEL det(const Arguments arguments) {
  wait_for_previous_kernel();
  const Team team{arguments};
  if (team.group_is_idle()) return;

  Elimination<N, N, config::KEEP_FACTORS ? Sweep::BELOW : Sweep::DIAGONAL> lu{team};
  lu.factor<A>();
  if constexpr (config::KEEP_FACTORS) {
    using Factors = Tile<N, N, false>;
    lu.publish_factors<Factors>();
    Team::sync();
    lu.store_factors<LU, Factors>();
  }
  if (!team.warp_has_column(0)) return;

  Wide product{T{1}, 0};
#pragma unroll
  for (int r = 0; r < local_rows(N); ++r) {
    const int k = clamped_row<N>(team, r);
    const T entry = lu.shared.pivots[k] == k ? lu.shared.diagonal[k] : -lu.shared.diagonal[k];
    product = product * Wide::of(has_row<N>(team, r) ? entry : T{1});
  }
  product = Team::reduce(product, [](Wide a, Wide b) { return a * b; });

  if (team.leads()) store_determinant<VALUE>(arguments, team.matrix, product);
}
