// One level of a tree: each block factors its chunk of the panel. See tree.cuh.
//
// With `config::ADJOINT` the block has one more warp, the carrier. It takes a right-hand side or two up the tree,
// applying each reflector as the team makes it, which adds nothing to the chain of steps.
#include "householder/rank.cuh"
#include "householder/tree_columns.cuh"

// The first `call.SOURCE_ROWS` rows of a chunk are still in the user's matrix, which saves a pass to copy it.
enum Slot { PACKED, TAU, SOURCE, X };  // X and its three companions are followed by `info`

// At the root of a single panel, R is at hand and a lane has a row. So the carrier solves, and probes the rank too.
template <int INFO, int WIDTH>
INLINE void solve_at_the_root(const Team& team, const Chunk& chunk, const Reflectors::Packed& r, T (&x)[WIDTH]) {
  const int i = team.row, n = static_cast<int>(chunk.call.width);
  const T diagonal = i < n ? r(i, i) : T{1};
  const Divisor<T> divisor(diagonal);
  T probe{1};
#pragma unroll 1
  for (int k = n - 1; k > 0; --k) {
    const auto eliminate = [&](T& value) {
      const T solved = shuffle(value / divisor, k, 32);
      if (i < k) value = minus_product(value, r(i, k), solved);
    };
#pragma unroll
    for (T& value : x) eliminate(value);
    eliminate(probe);
  }
#pragma unroll
  for (T& value : x) value = i < n ? value / divisor : value;

  const Real growth = Team::sum(i < n ? growth_of(column_size(r, i), diagonal, probe / divisor) : 0);
  const int first_zero = 32 - warp_max(is_zero(diagonal) ? 32 - i : 0);
  if (i == 0) report_info<INFO>(chunk.call, chunk.matrix, rank_info(first_zero < 32 ? first_zero + 1 : 0, growth));
}

// It meets each of the team's barriers.
template <int SLOT>
INLINE void carry(const Team& team, const Chunk& chunk, const Reflectors& reflectors) {
  WarpColumns<SLOT> columns{team, chunk, 0, 1};
  columns.load();
  Team::sync(), Team::sync();
  reflectors.follow_factoring(columns.x);
  if (chunk.call.SOLVES) solve_at_the_root<SLOT + 4>(team, chunk, reflectors.packed, columns.x[0]);
  columns.store();
}

KERNEL tree_factor(const Call call) {
  wait_for_previous_kernel();
  const Team team{call};
  const Chunk chunk{call};
  const Reflectors reflectors{team};
  if constexpr (config::ADJOINT) {
    if (team.warp == Team::COLUMNS) return carry<X>(team, chunk, reflectors);
  }

#pragma unroll 1
  for (int is_source = 0; is_source < 2; ++is_source) {
    const int first = is_source ? 0 : call.SOURCE_ROWS, end = is_source ? call.SOURCE_ROWS : M;
    chunk.fetch(reflectors, is_source ? chunk.view<SOURCE>() : chunk.view<PACKED>(), first, end);
  }
  finish_copies();
  Team::sync();
  T a[Reflectors::R][Reflectors::C];
#pragma unroll
  for (int r = 0; r < Reflectors::R; ++r) {
#pragma unroll
    for (int c = 0; c < Reflectors::C; ++c) a[r][c] = reflectors.packed(team.row_at(r), team.column_at(c));
  }
  Team::sync();

  reflectors.factor(a);
  chunk.for_each_entry(chunk.view<PACKED>(), 0, call.STORED_ROWS, [&](int i, int j, T* entry, bool is_owned) {
    if (is_owned) *entry = reflectors.packed(i, j);
  });
  if (team.rank < W) chunk.factors<TAU>()[team.rank] = reflectors.tau[team.rank];
}
