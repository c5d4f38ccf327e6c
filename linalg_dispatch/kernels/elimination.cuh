// Gaussian elimination with partial pivoting, on a matrix in registers.
//
// Rows never move, because registers cannot be indexed at run time. Each row carries the position that LAPACK's swaps
// would have given it, and goes there when the result is written.
//
// A team within a warp talks by shuffles alone: a broadcast through shared memory takes its load-store unit half as
// long again, and that unit is the bottleneck. A team of several warps deals out columns in panels. One warp factors a
// panel by itself, and all then repeat its steps on their other columns, so a barrier serves a whole panel.
#pragma once
#include "pivoting.cuh"
#include "tile.cuh"

enum class Sweep {
  BELOW,     // LU: clear the rows below the pivot, and keep the multipliers
  ALL_ROWS,  // Gauss-Jordan: clear every other row, and build the inverse in the columns that fall free
};

template <int M, int N, Sweep SWEEP = Sweep::BELOW, bool PIVOTING = true>
struct Elimination {
  static constexpr bool IN_PANELS = Team::SIZE > 32, IS_LU = SWEEP == Sweep::BELOW;
  static constexpr int PANEL = config::PANEL, STEPS = smaller(M, N);
  static constexpr int R = local_rows(M), C = local_columns(N, PANEL);
  static_assert(IN_PANELS ? Team::ROWS == 32 : PANEL == 1);

  // What the other warps need to repeat a panel's steps.
  struct Record {
    Mailbox<T, R> multipliers[PANEL][32];
    int pivot_row[PANEL];
  };

  struct Scratch {
    T diagonal[STEPS];  // of U
    int pivots[STEPS];  // LAPACK's, but from 0
    int origin[M];      // the row of the input that ends at each position
  };

  struct ScratchInPanels : Scratch {
    Mailbox<int, R> positions[32];
  };

  const Team& team;
  Scratch& shared = team.scratch<Scratch>(team.seat);
  T a[R][C];
  int position[R];  // -1 for padding

  // Ends with a barrier.
  template <int SLOT>
  INLINE void factor() {
    load_matrix<SLOT, M, N, Part::WHOLE, PANEL>(team, a);
#pragma unroll
    for (int r = 0; r < R; ++r) position[r] = has_row<M>(team, r) ? team.row_at(r) : -1;
    if constexpr (IN_PANELS) factor_in_panels();
    else factor_within_warp();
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
        if (has_row<M>(team, r) && has_column<N, PANEL>(team, c)) tile(position[r], team.column_at(c, PANEL)) = a[r][c];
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

  // ---- The two schedules

  INLINE void factor_within_warp() {
    unrolled<local_columns(STEPS)>([&](auto index) {
      constexpr int K = decltype(index)::value, FIRST = K * Team::COLUMNS;
#pragma unroll 1
      for (int owner = 0; owner < smaller(Team::COLUMNS, STEPS - FIRST); ++owner) {
        T column[R], multiplier[R];
#pragma unroll
        for (int r = 0; r < R; ++r) column[r] = team.from_column(a[r][K], owner);
        const int pivot_row = pivot(FIRST + owner, column, multiplier);

        // In local column K, the threads before the owner hold a finished column and those after it an open one.
        constexpr int FROM = !IS_LU ? 0 : Team::COLUMNS == 1 ? K + 1 : K;
        update<FROM, C>(pivot_row, multiplier, [&](int c) { return !IS_LU || c > K || team.column > owner; });
#pragma unroll
        for (int r = 0; r < R; ++r) {
          if (team.column == owner) a[r][K] = finished(FIRST + owner, r, column[r], multiplier[r]);
        }
      }
    });
  }

  INLINE void factor_in_panels() {
    // The tile is free while the matrix is in registers. Two records take turns: the next owner may write one while
    // slower warps still read the other.
    static_assert(2 * sizeof(Record) <= config::TILE_ELEMENTS * sizeof(T));
    Record* const records = reinterpret_cast<Record*>(team.tile_memory(0));
    Mailbox<int, R>& positions = team.scratch<ScratchInPanels>(0).positions[team.row];

    unrolled<ceil_div(STEPS, PANEL * Team::COLUMNS)>([&](auto round) {
      constexpr int BEGIN = decltype(round)::value * PANEL, END = smaller(BEGIN + PANEL, C);
      constexpr int FIRST = BEGIN * Team::COLUMNS, OWNERS = smaller(Team::COLUMNS, ceil_div(STEPS - FIRST, PANEL));
#pragma unroll 1
      for (int owner = 0; owner < OWNERS; ++owner) {
        const int first = FIRST + owner * PANEL;
        const int steps = FIRST + OWNERS * PANEL <= STEPS ? PANEL : min(PANEL, STEPS - first);
        Record& record = records[owner % 2];
        if (team.warp == owner) {
          if (first > 0) positions.get(position);
          factor_panel<BEGIN, END>(first, steps, record);
          positions.put(position);
        }
        __syncthreads();

        // In this round's local columns, the owner has done the steps, and for LU the warps before it are finished.
        const bool panel_is_open = IS_LU ? team.warp > owner : team.warp != owner;
        if (IS_LU && END == C && !panel_is_open) continue;
#pragma unroll 1
        for (int i = 0; i < steps; ++i) {
          T multiplier[R];
          record.multipliers[i][team.row].get(multiplier);
          update<IS_LU ? BEGIN : 0, C>(uniform(record.pivot_row[i]), multiplier,
                                       [&](int c) { return c < BEGIN || c >= END || panel_is_open; });
        }
      }
    });
    positions.get(position);
  }

  template <int BEGIN, int END>
  INLINE void factor_panel(int first, int steps, Record& record) {
    unrolled<END - BEGIN>([&](auto index) {
      constexpr int I = decltype(index)::value, K = BEGIN + I;
      if (I >= steps) return;
      T column[R], multiplier[R];
#pragma unroll
      for (int r = 0; r < R; ++r) column[r] = a[r][K];
      const int pivot_row = pivot(first + I, column, multiplier);
      record.multipliers[I][team.row].put(multiplier);
      if (team.row == 0) record.pivot_row[I] = pivot_row;
      update<IS_LU ? K + 1 : BEGIN, END>(pivot_row, multiplier, [](int) { return true; });
#pragma unroll
      for (int r = 0; r < R; ++r) a[r][K] = finished(first + I, r, column[r], multiplier[r]);
    });
  }

  // ---- The parts of a step

  // Chooses the pivot of step k in `column`, swaps by relabelling, and returns the pivot's row in the input.
  // Rows that do not change get a multiplier of zero, which is cheaper than a branch.
  INLINE int pivot(int k, const T (&column)[R], T (&multiplier)[R]) {
    Choice choice{k, k};
    if constexpr (PIVOTING) {
      choice = first_largest(column, position, k, [&](int r) { return team.row_at(r); }, Team::largest);
    }
    const T value = Team::from_row(own_row(choice.row, [&](int r) { return column[r]; }), choice.row);
    if (team.row == 0 && (IN_PANELS || team.column == 0)) {
      shared.diagonal[k] = value;
      shared.pivots[k] = choice.position;
    }
    const Divisor<T> divisor(is_zero(value) ? T{1} : value);  // as in LAPACK, a zero pivot leaves its column unscaled
#pragma unroll
    for (int r = 0; r < R; ++r) {
      position[r] = position[r] == choice.position ? k : position[r] == k ? choice.position : position[r];
      multiplier[r] = changes(k, r) ? column[r] / divisor : T{};
    }
    return choice.row;
  }

  INLINE bool changes(int k, int r) const { return IS_LU ? position[r] > k : position[r] != k; }

  // What step k leaves in its own column.
  INLINE T finished(int k, int r, T old, T multiplier) const {
    if constexpr (IS_LU) return changes(k, r) ? multiplier : old;
    else return changes(k, r) ? -multiplier : T{1};
  }

  // `value(r)` for the local row that the given row has, in whichever thread holds it.
  template <class Value>
  INLINE static T own_row(int row, const Value& value) {
    T picked = value(0);
#pragma unroll
    for (int r = 1; r < R; ++r) picked = row >= r * Team::ROWS ? value(r) : picked;
    return picked;
  }

  // Subtracts multiples of a row in the local columns from FROM up to END. One that is not open subtracts zeros.
  template <int FROM, int END, class IsOpen>
  INLINE void update(int row, const T (&multiplier)[R], const IsOpen& is_open) {
    T above[C];
    // Where a warp has one matrix, one branch can take the place of R - 1 selects in every column.
    if constexpr (Team::SIZE >= 32 && R > 2 && R <= 8 && END - FROM > PANEL) {
      branch_on<0, R>(row / Team::ROWS, [&](auto r) {
#pragma unroll
        for (int c = FROM; c < END; ++c) above[c] = Team::from_row(a[decltype(r)::value][c], row);
      });
    } else {
#pragma unroll
      for (int c = FROM; c < END; ++c) above[c] = Team::from_row(own_row(row, [&](int r) { return a[r][c]; }), row);
    }
#pragma unroll
    for (int c = FROM; c < END; ++c) {
      const T factor = is_open(c) ? above[c] : T{};
#pragma unroll
      for (int r = 0; r < R; ++r) a[r][c] = minus_product(a[r][c], multiplier[r], factor);
    }
  }
};
