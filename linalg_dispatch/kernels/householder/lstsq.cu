// lstsq, as LAPACK's gels: least squares for a tall matrix, and the solution of least norm for a wide one.
#include "householder/householder.cuh"
#include "householder/rank.cuh"
#include "substitution/substitution.cuh"

enum Slot { A, B, X, RESIDUALS, INFO };
constexpr int M = config::M, N = config::N;  // M >= N: the host passes the adjoint of a wide matrix

using Factors = Householder<M, N>;
using Chunk = Columns<M, config::RHS_TILE>;

// The squared norm of what Q^H leaves below the first N rows.
INLINE void store_residuals(const Team& team, const Chunk& chunk) {
  const Tensor<RESIDUALS, Real> residuals{team.arguments};
#pragma unroll
  for (int c = 0; c < config::RHS_TILE; ++c) {
    Real squares = 0;
#pragma unroll
    for (int r = N / Team::ROWS; r < Chunk::R; ++r) squares += team.row_at(r) >= N ? abs2(chunk.x[r][c]) : 0;
    squares = Team::sum(squares);
    if (team.row == 0 && chunk.exists(c)) residuals.matrix(team.matrix)[residuals.column(chunk.index(c))] = squares;
  }
}

// X = R^-1 Q^H B.
INLINE void least_squares(const Team& team, const Factors& factors, Chunk& chunk) {
  chunk.load<B>();
  factors.apply_adjoint(chunk.x);
  if constexpr (M > N) store_residuals(team, chunk);
  chunk.substitute<N, false, false>(factors.packed);
  chunk.store<X, N>();
}

// X = Q R^-H B.
INLINE void least_norm(const Team& team, const Factors& factors, Chunk& chunk) {
  chunk.load<B, N>();
  chunk.substitute<N, true, false>([&](int i, int j) { return conj(factors.packed(j, i)); });
  constexpr int LAST = local_rows(N) - 1;
#pragma unroll
  for (int c = 0; c < config::RHS_TILE; ++c) chunk.x[LAST][c] = has_row<N>(team, LAST) ? chunk.x[LAST][c] : T{};
  factors.apply<false>(chunk.x);
  chunk.store<X>();
}

// The team's last warp does this, since a few right-hand sides leave it idle.
INLINE void report_rank(const Team& team, const Factors& factors) {
  Columns<N, 1> probe{team, 0};
  probe.fill([](int, int) { return T{1}; });
  probe.substitute<N, false, false>(factors.packed);
  Real growth = 0;
#pragma unroll
  for (int r = 0; r < local_rows(N); ++r) {
    const int k = team.row_at(r);
    if (has_row<N>(team, r)) growth += growth_of(column_size(factors.packed, k), factors.packed(k, k), probe.x[r][0]);
  }
  const int info = rank_info(first_zero<N>(team, [&](int k) { return factors.packed(k, k); }), Team::sum(growth));
  if (team.has_matrix && team.rank == Team::SIZE - 1) report_info<INFO>(team.arguments, team.matrix, info);
}

KERNEL lstsq(const Arguments arguments) {
  wait_for_previous_kernel();
  const Team team{arguments};
  if (team.group_is_idle()) return;

  const Factors factors{team};
  factors.factor<A>();
  if (blockIdx.y == 0 && team.warp_has_column(Team::COLUMNS - 1)) report_rank(team, factors);
  for_each_chunk<M, config::RHS_TILE>(team, arguments.columns, [&](Chunk& chunk) {
    if constexpr (config::WIDE) least_norm(team, factors, chunk);
    else least_squares(team, factors, chunk);
  });
}
