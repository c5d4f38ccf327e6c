// lu_solve, cholesky_solve, cholesky_inverse and solve_triangular, for a factor that fits in shared memory.
#include "substitution.cuh"

constexpr int N = config::N;
constexpr System SYSTEM = static_cast<System>(config::SYSTEM);
using Steps = Passes<SYSTEM, config::UNIT_DIAGONAL>;

// Only an LU system has pivots, and an inverse has no B.
enum Slot { FACTOR, PIVOTS, B = config::TENSORS - 2, X = config::TENSORS - 1 };

struct Permutation {
  alignas(16) int pivots[N];
  int origin[N];
};

INLINE const int* find_origins(const Team& team) {
  Permutation& shared = team.scratch<Permutation>(team.seat);
  const Tensor<PIVOTS, int> pivots{team.arguments};
  const int* const own = pivots.matrix(team.matrix);
#pragma unroll
  for (int first = 0; first < N; first += Team::SIZE) {
    if (first + team.rank < N) shared.pivots[first + team.rank] = own[pivots.row(first + team.rank)];
  }
  Team::sync();
#pragma unroll
  for (int first = 0; first < N; first += Team::SIZE) {
    const int origin = origin_of(first + team.rank, shared.pivots, N);
    if (first + team.rank < N) shared.origin[first + team.rank] = origin;
  }
  Team::sync();
  return shared.origin;
}

KERNEL substitute(const Arguments arguments) {
  wait_for_previous_kernel();
  const Team team{arguments};
  if (team.group_is_idle()) return;

  constexpr Part PART = Steps::PIVOTED ? Part::WHOLE : SYSTEM == System::UPPER ? Part::UPPER : Part::LOWER;
  const Staged<FACTOR, N, N, PART> factor(team);
  const int* origin = nullptr;
  if constexpr (Steps::PIVOTED) origin = find_origins(team);  // while the factor is on its way
  factor.wait();

  for_each_chunk<N, config::RHS_TILE>(team, arguments.columns, [&](auto& chunk) {
    if constexpr (config::INVERTING) chunk.set_identity();
    else chunk.template load<B, N, Steps::PERMUTES_B>(origin);
    chunk.template solve<Steps>(factor);
    chunk.template store<X, N, Steps::PERMUTES_X>(origin);
  });
}
