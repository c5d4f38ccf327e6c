// One pass over what is left of a matrix. It applies the last reflection and multiplies by the next reflector, so each
// entry is read and written once a step. Memory bounds it.
//
// Each sum is added up in an order that the tiles fix, so the bits do not depend on how many warps take part.
#pragma once
#include "large_spectral/tiles.cuh"

namespace ld::large_spectral {

// Where a step's reflector acts. One from the left clears a column, and one from the right a row.
enum class Side { LEFT, RIGHT, BOTH };

// In shared memory, and zero where they have no effect. The update is of rank two for BOTH, A - w v^H - v w^H. Before a
// reflection from the LEFT it is A - w v^H, and before one from the RIGHT A - v w^H.
template <class T>
struct StepVectors {
  T *v, *w;
  T* u;  // the new reflector
};

// A lane has four rows of eight columns of a tile. Its rows come in packets, and eight lanes cover 128 bytes with them.
template <class T>
struct Patch {
  static constexpr int ROWS = 4, COLUMNS = 8, WIDTH = Packet<T>::SIZE, PACKETS = ROWS / WIDTH;
  static constexpr int COLUMNS_IN_FLIGHT = 8 / PACKETS;  // which takes 32 registers

  const int down = threadIdx.x % 8, across = threadIdx.x % 32 / 8;

  INLINE int row(int r) const { return (r / WIDTH * 8 + down) * WIDTH + r % WIDTH; }
  INLINE int column(int c) const { return across * COLUMNS + c; }

  // Adds up the lanes' sums of their rows. Lane i gets that of the tile's row i.
  INLINE T row_total(const T (&sums)[ROWS]) const {
    T kept{};
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
      const T pair = sums[r] + shuffle_xor(sums[r], 8), total = pair + shuffle_xor(pair, 16);
      if (r == across) kept = total;
    }
    const int i = threadIdx.x % 32, r = i / (8 * WIDTH) * WIDTH + i % WIDTH;
    return shuffle(kept, r * 8 + i / WIDTH % 8, 32);
  }
};

// A tile's share of A u and of A^H u. Lane i has those of the tile's row i and column i.
template <class T>
struct Shares {
  T of_row, of_column;
};

// For a whole warp. `top` and `left` are the tile's first row and column. The line through `head` is copied to `next`.
// Only a tile AT_EDGE can hold that line or a Hermitian matrix's diagonal, so the others are spared a test an entry.
template <Side SIDE, bool AT_EDGE, class T>
INLINE Shares<T> sweep_tile(T* tile, int top, int left, int head, const StepVectors<T>& vectors, T* next) {
  using Patch = large_spectral::Patch<T>;
  constexpr int ROWS = Patch::ROWS, WIDTH = Patch::WIDTH, RUN = Patch::COLUMNS_IN_FLIGHT;
  const Patch patch;
  const auto packet_at = [&](int p, int c) {
    return reinterpret_cast<Packet<T>*>(tile + patch.column(c) * TILE + patch.row(p * WIDTH));
  };

  T v[ROWS], w[ROWS], u[ROWS], row_sums[ROWS] = {}, column_total{};
#pragma unroll
  for (int r = 0; r < ROWS; ++r) {
    const int i = top + patch.row(r);
    v[r] = vectors.v[i], w[r] = vectors.w[i], u[r] = vectors.u[i];
  }

#pragma unroll 1
  for (int first = 0; first < Patch::COLUMNS; first += RUN) {
    // All loads go before the first store, which the compiler would not move them past.
    Packet<T> held[RUN][Patch::PACKETS];
#pragma unroll
    for (int c = 0; c < RUN; ++c) {
#pragma unroll
      for (int p = 0; p < Patch::PACKETS; ++p) held[c][p] = *packet_at(p, first + c);
    }
#pragma unroll
    for (int c = 0; c < RUN; ++c) {
      const int j = left + patch.column(first + c);
      const T v_j = conj(vectors.v[j]), w_j = conj(vectors.w[j]), u_j = vectors.u[j];
      T column_sum{};
#pragma unroll
      for (int r = 0; r < ROWS; ++r) {
        const int i = top + patch.row(r);
        T& entry = held[c][r / WIDTH].values[r % WIDTH];
        if (SIDE != Side::RIGHT) entry = minus_product(entry, w[r], v_j);
        if (SIDE != Side::LEFT) entry = minus_product(entry, v[r], w_j);
        const bool is_own_image = AT_EDGE && SIDE == Side::BOTH && i <= j;  // or lies above the diagonal
        if (is_own_image) entry = from_real<T>(i == j ? real_part(entry) : 0);
        if (SIDE != Side::LEFT) row_sums[r] = plus_product(row_sums[r], entry, u_j);
        if (SIDE != Side::RIGHT && !is_own_image) column_sum = plus_product(column_sum, conj(entry), u[r]);
        if (AT_EDGE && SIDE == Side::LEFT && i == head) next[j] = conj(entry);
        if (AT_EDGE && SIDE != Side::LEFT && j == head) next[i] = entry;
      }
#pragma unroll
      for (int p = 0; p < Patch::PACKETS; ++p) *packet_at(p, first + c) = held[c][p];
      if constexpr (SIDE != Side::RIGHT) {
        column_sum = over_lanes(column_sum, 8, [](T a, T b) { return a + b; });
        if (patch.down == first + c) column_total = column_sum;
      }
    }
  }
  if constexpr (SIDE == Side::LEFT) return {T{}, column_total};
  else return {patch.row_total(row_sums), column_total};
}

constexpr int WIDEST_SPAN = 2;

// The jobs from row and column `head` on are dealt out to `warps` warps, of which the caller's is number `warp`. Those
// may be in several blocks. It has no barrier.
template <Side SIDE, class T, bool HERMITIAN>
INLINE void sweep(const Tiles<T, HERMITIAN>& a, int head, const StepVectors<T>& vectors, const Handover<T>& out,
                  int warp, int warps) {
  const int lane = threadIdx.x % 32, first_tile = head / TILE, first_job = first_tile / a.span;
  const int side = a.jobs_across() - first_job;
#pragma unroll 1
  for (Place<HERMITIAN> job(warp, side); job.row < side; job.advance(warps, side)) {
    const int job_row = first_job + job.row, job_column = first_job + job.column;
    T of_rows[WIDEST_SPAN] = {}, of_columns[WIDEST_SPAN] = {};
#pragma unroll 1
    for (int place = 0; place < a.span * a.span; ++place) {
      const int down = place / WIDEST_SPAN, across = place % WIDEST_SPAN;
      const int row = job_row * a.span + down, column = job_column * a.span + across;
      if (min(row, column) < first_tile || max(row, column) >= a.across() || (HERMITIAN && row < column)) continue;
      T* const tile = a.tile(row, column);
      const int top = row * TILE, left = column * TILE;
      const bool at_edge = (SIDE == Side::LEFT ? row : column) == first_tile || (HERMITIAN && row == column);
      const Shares<T> found = at_edge ? sweep_tile<SIDE, true>(tile, top, left, head, vectors, out.next)
                                      : sweep_tile<SIDE, false>(tile, top, left, head, vectors, out.next);
#pragma unroll
      for (int s = 0; s < WIDEST_SPAN; ++s) {
        if (s == down) of_rows[s] = of_rows[s] + found.of_row;
        if (s == across) of_columns[s] = of_columns[s] + found.of_column;
      }
    }

    // A job below the diagonal also stands for its mirror image, and one on the diagonal is its own.
    const bool is_own_image = HERMITIAN && job_row == job_column;
    T* const row_share = out.shares + job_column * a.length() + job_row * a.span * TILE + lane;
    T* const column_share = out.shares + job_row * a.length() + job_column * a.span * TILE + lane;
#pragma unroll
    for (int s = 0; s < WIDEST_SPAN; ++s) {
      if (s >= a.span) break;
      if (SIDE != Side::LEFT) row_share[s * TILE] = is_own_image ? of_rows[s] + of_columns[s] : of_rows[s];
      if (SIDE != Side::RIGHT && !is_own_image) column_share[s * TILE] = of_columns[s];
    }
  }
}

}  // namespace ld::large_spectral
