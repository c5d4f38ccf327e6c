// Gaussian elimination with partial pivoting, on a matrix in registers.
//
// Rows never move, because registers cannot be indexed at run time. Each row carries the position that LAPACK's swaps
// would have given it, and goes there when the result is written.
//
// The pivot row is broadcast through shared memory, 16 bytes at a time. On an H100 shuffles load that unit more, and
// panels that one warp factors between barriers leave the chain from pivot to pivot just as long.
#pragma once
#include "pivoting.cuh"
#include "tile.cuh"

enum class Sweep {
  BELOW,     // LU: clear the rows below the pivot, and keep the multipliers
  ALL_ROWS,  // Gauss-Jordan: clear every other row, and build the inverse in the columns that fall free
};

template <int M, int N, Sweep SWEEP = Sweep::BELOW, bool PIVOTING = true>
struct Elimination {
  static constexpr int R = local_rows(M), C = local_columns(N), STEPS = smaller(M, N);
  static constexpr bool ONE_COLUMN = Team::COLUMNS == 1;

  struct Scratch {
    Mailbox<T, C> pivot_row[Team::COLUMNS];
    // Two in turn: the next owner may post its column while slower warps still read the last.
    Mailbox<T, R> pivot_column[ONE_COLUMN ? 1 : 2 * Team::ROWS];
    T diagonal[STEPS];  // of U
    int pivots[STEPS];  // LAPACK's, but from 0
    int origin[M];      // the row of the input that ends at each position
  };

  const Team& team;
  Scratch& shared = team.scratch<Scratch>(team.seat);
  T a[R][C];
  int position[R];  // -1 for padding

  // Ends with a barrier.
  template <int SLOT>
  INLINE void factor() {
    load_matrix<SLOT, M, N>(team, a);
#pragma unroll
    for (int r = 0; r < R; ++r) position[r] = has_row<M>(team, r) ? team.row_at(r) : -1;
    if constexpr (SWEEP == Sweep::ALL_ROWS && N > 8) sweep_by_rotating();
    else sweep_unrolled();
    Team::sync();
  }

  INLINE int info() const {
    return first_zero<STEPS>(team, [&](int k) { return shared.diagonal[k]; });
  }

  // Fills `shared.origin`. A barrier must follow.
  INLINE void publish_origins() const {
#pragma unroll
    for (int r = 0; r < R; ++r) {
      if (team.column == 0 && has_row<M>(team, r)) shared.origin[position[r]] = team.row_at(r);
    }
  }

  // Puts L and U into the team's tile with every row in its place. A barrier must follow.
  template <class Layout>
  INLINE void publish_factors() const {
    const Layout tile{team.tile_memory(team.seat)};
#pragma unroll
    for (int r = 0; r < R; ++r) {
#pragma unroll
      for (int c = 0; c < C; ++c) {
        if (has_row<M>(team, r) && has_column<N>(team, c)) tile(position[r], team.column_at(c)) = a[r][c];
      }
    }
  }

  // Writes published factors to the outputs LU and, in the next slot, pivots.
  template <int LU_SLOT, class Layout>
  INLINE void store_factors() const {
    store_matrices<LU_SLOT, M, N>(team, [&](int seat, int i, int j) { return Layout{team.tile_memory(seat)}(i, j); });
    store_matrices<LU_SLOT + 1, STEPS, 1, int>(
        team, [&](int seat, int k, int) { return team.scratch<Scratch>(seat).pivots[k] + 1; });
  }

  // Each local column has its own code, which for LU touches only the columns that are still open.
  INLINE void sweep_unrolled() {
    unrolled<local_columns(STEPS)>([&](auto c) {
      constexpr int FIRST = decltype(c)::value * Team::COLUMNS;
#pragma unroll 1
      for (int owner = 0; owner < smaller(Team::COLUMNS, STEPS - FIRST); ++owner) {
        step<decltype(c)::value>(FIRST + owner, owner);
      }
    });
  }

  // Gauss-Jordan touches every column in every step, so unrolled it would outgrow the instruction cache and wait for
  // its own code. Instead the columns rotate through the registers, and are back in place at the end. The moves are
  // mostly free, since the update can write each result to its new register.
  INLINE void sweep_by_rotating() {
#pragma unroll 1
    for (int first = 0; first < N; first += Team::COLUMNS) {
      constexpr int UNROLL = R * C * Team::COLUMNS * sizeof(T) <= 2048 ? Team::COLUMNS : 1;
#pragma unroll UNROLL
      for (int owner = 0; owner < Team::COLUMNS; ++owner) {
        if (N % Team::COLUMNS == 0 || first + owner < N) step<0>(first + owner, owner);
      }
#pragma unroll
      for (int r = 0; r < R; ++r) {
        const T finished = a[r][0];
#pragma unroll
        for (int c = 1; c < C; ++c) a[r][c - 1] = a[r][c];
        a[r][C - 1] = finished;
      }
    }
  }

  // Step k. Column k is local column K of the threads in column `owner` of the team.
  template <int K>
  INLINE void step(int k, int owner) {
    const bool owns = ONE_COLUMN || team.column == owner;
    constexpr int FROM = SWEEP == Sweep::BELOW ? K : 0;  // the first local column that changes

    // 1. The owners choose the pivot, and share it and their column with the rest of the team.
    T column[R], pivot;
#pragma unroll
    for (int r = 0; r < R; ++r) column[r] = a[r][K];
    int chosen;
    if constexpr (ONE_COLUMN) {
      chosen = choose_pivot(column, k, owns);
    } else {
      Mailbox<T, R>& mailbox = shared.pivot_column[k % 2 * Team::ROWS + team.row];
      if (team.warp_has_column(owner)) {
        if (owns) mailbox.put(column);
        chosen = choose_pivot(column, k, owns);
#pragma unroll
        for (int r = 0; r < R; ++r) {
          if (owns && position[r] == chosen) shared.diagonal[k] = column[r];
        }
        if (owns && team.row == 0) shared.pivots[k] = chosen;
      }
      Team::sync();
      chosen = shared.pivots[k];
      pivot = shared.diagonal[k];
      mailbox.get(column);
    }

    // 2. Swap by relabelling. Each column of threads gets its part of the pivot row from a thread of its own warp.
    T pivot_row[C];
#pragma unroll
    for (int r = 0; r < R; ++r) {
      const bool is_chosen = position[r] == chosen;
      if (is_chosen) shared.pivot_row[team.column].template put<FROM>(a[r]);
      position[r] = is_chosen ? k : position[r] == k ? chosen : position[r];
    }
    __syncwarp();
    shared.pivot_row[team.column].template get<FROM>(pivot_row);
    if constexpr (ONE_COLUMN) {
      pivot = pivot_row[K];
      if (team.row == 0) {
        shared.diagonal[k] = pivot;
        shared.pivots[k] = chosen;
      }
      __syncwarp();  // the mailbox may now be written again
    }

    // 3. As in LAPACK, a zero pivot leaves its column unscaled.
    const Divisor<T> divisor(is_zero(pivot) ? T{1} : pivot);

    // 4. The rank-one update. Rows and columns that are finished take part with a factor of zero: cheaper than a branch.
    if (SWEEP == Sweep::BELOW && !ONE_COLUMN && team.column <= owner) pivot_row[K] = T{};
#pragma unroll
    for (int r = 0; r < R; ++r) {
      const bool changes = SWEEP == Sweep::BELOW ? position[r] > k : position[r] != k;
      const T multiplier = changes ? column[r] / divisor : T{};
#pragma unroll
      for (int c = FROM; c < C; ++c) {
        if (!ONE_COLUMN || c != K) a[r][c] = minus_product(a[r][c], multiplier, pivot_row[c]);
      }
      if constexpr (SWEEP == Sweep::BELOW) a[r][K] = owns && changes ? multiplier : a[r][K];
      else a[r][K] = !owns ? a[r][K] : changes ? -multiplier : T{1};
    }
  }

  // The position of the pivot. It is valid in the threads that own the column.
  INLINE int choose_pivot(const T (&column)[R], int k, bool owns) const {
    if constexpr (!PIVOTING) return k;
    const auto largest = [&](int key) { return Team::largest(Team::ROWS == 32 || owns ? key : LOWEST_INT); };
    return first_largest(column, position, k, largest);
  }
};
