// solve: factor in registers, then substitute from shared memory. The factors reach global memory only if asked for.
#include "lu/elimination.cuh"
#include "substitution/substitution.cuh"

enum Slot { A, B, X, INFO, LU, PIVOTS };
constexpr int N = config::N;

// For X A = B the host transposes B and X, but not A: `info` and the factors are those of A itself.
constexpr bool LEFT = config::LEFT;
constexpr System SYSTEM = LEFT ? System::LU : System::LU_TRANSPOSED;
constexpr Steps STEPS{SYSTEM};

KERNEL solve(const Arguments arguments) {
  wait_for_previous_kernel();
  const Team team{arguments};
  if (team.group_is_idle()) return;

  Elimination<N, N> lu{team};
  lu.factor<A>();

  using Factors = Tile<N, N, false>;
  lu.publish_factors<Factors>();
  lu.publish_origins();
  Team::sync();
  team.report<INFO>(lu.info());
  if constexpr (config::KEEP_FACTORS) {
    if (blockIdx.y == 0) lu.store_factors<LU, Factors>();
  }

  const Factors factors{team.tile_memory(team.seat)};
  const int* const origin = lu.shared.origin;
  for_each_chunk<N, config::RHS_TILE>(team, arguments.columns, [&](auto& chunk) {
    chunk.template load<B, N, STEPS.permutes_b()>(origin);
    chunk.template solve<SYSTEM>([&](int i, int j) { return LEFT ? factors(i, j) : factors(j, i); });
    chunk.template store<X, N, STEPS.permutes_x()>(origin);
  });
}
