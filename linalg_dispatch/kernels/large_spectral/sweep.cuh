// One pass over what is left of a matrix. It applies the reflections so far, and multiplies by the next reflector.
//
// Memory bounds it, so most passes only read. They apply the updates that the tiles are owed in registers, and every
// few steps a pass writes the result. Passes go forward and backward in turn, so each starts on what the cache holds.
//
// Each sum is added up in an order that the tiles fix, so the bits depend neither on how many warps take part nor on
// how often the tiles are written.
#pragma once
#include "large_spectral/tiles.cuh"

namespace ld::large_spectral {

// Where a step's reflector acts. One from the left clears a column, and one from the right a row.
enum class Side { LEFT, RIGHT, BOTH };

// The vectors are in shared memory, and zero where they have no effect.
template <class T>
struct Pass {
  const T* u;        // the new reflector
  int head;          // its first row
  const T* updates;  // x and y of each in turn. It takes x y^H from the matrix, and from a Hermitian one also y x^H.
  int owed;          // how many updates there are
  int length;        // of each vector
  bool writes, backward;
  Handover<T> out;
};

// A tile's share of A u and of A^H u. Lane i has those of the tile's row i and column i.
template <class T>
struct Shares {
  T of_row, of_column;
};

// A warp's work on one tile, whose first row and column are `top` and `left`.
template <Side SIDE, class T>
struct TileSweep : Patch<T> {
  using Patch<T>::ROWS, Patch<T>::COLUMNS, Patch<T>::WIDTH, Patch<T>::PACKETS;
  using Patch<T>::down, Patch<T>::across, Patch<T>::row, Patch<T>::column;
  static constexpr int RUN = COLUMNS / PACKETS;  // of columns in flight, which takes 32 registers

  const Pass<T>& pass;
  T* const tile;
  const int top, left;

  // Only a tile `at_edge` can hold the line through the head, or a Hermitian matrix's diagonal.
  INLINE Shares<T> run(bool at_edge) const {
    T row_sums[ROWS] = {}, column_total{};
#pragma unroll 1
    for (int first = 0; first < COLUMNS; first += RUN) {
      Entries entries;
      for_each_packet([&](int p, int c) { entries.packets[c][p] = packet(p, first + c); });
#pragma unroll 1
      for (int k = 0; k < pass.owed; ++k) update(entries, first, pass.updates + 2 * k * pass.length);
      if (at_edge) tend_the_edge(entries, first);
      if (pass.writes) for_each_packet([&](int p, int c) { packet(p, first + c) = entries.packets[c][p]; });

      const Pieces u = pieces_of(pass.u, first);
      T column_sums[RUN] = {};
      for_each_entry([&](int r, int c) {
        if (SIDE != Side::LEFT) row_sums[r] = plus_product(row_sums[r], entries(r, c), u.at_column(c));
      });
      if (SIDE == Side::BOTH && top == left) drop_the_diagonal(entries, first);
      for_each_entry([&](int r, int c) {
        column_sums[c] = plus_product(column_sums[c], conj(entries(r, c)), u.at_row(r));
      });
      if constexpr (SIDE != Side::RIGHT) {
        const T total = total_of_a_column(column_sums);
        if (down / RUN * RUN == first) column_total = total;
      }
    }
    return {SIDE == Side::LEFT ? T{} : total_of_a_row(row_sums), column_total};
  }

 private:
  // The lane's, in a run of its columns.
  struct Entries {
    Packet<T> packets[RUN][PACKETS];

    INLINE T& operator()(int r, int c) { return packets[c][r / WIDTH].values[r % WIDTH]; }
  };

  // Of a vector, for those entries.
  struct Pieces {
    Packet<T> rows[PACKETS], columns[RUN / WIDTH];

    INLINE T at_row(int r) const { return rows[r / WIDTH].values[r % WIDTH]; }
    INLINE T at_column(int c) const { return columns[c / WIDTH].values[c % WIDTH]; }
  };

  template <class Visit>
  INLINE static void for_each_packet(const Visit& visit) {
#pragma unroll
    for (int k = 0; k < RUN * PACKETS; ++k) visit(k % PACKETS, k / PACKETS);
  }

  template <class Visit>
  INLINE static void for_each_entry(const Visit& visit) {
#pragma unroll
    for (int k = 0; k < RUN * ROWS; ++k) visit(k % ROWS, k / ROWS);
  }

  INLINE Packet<T>& packet(int p, int c) const {
    return *reinterpret_cast<Packet<T>*>(tile + column(c) * TILE + row(p * WIDTH));
  }

  INLINE Pieces pieces_of(const T* vector, int first) const {
    const auto packet_at = [&](int i) { return *reinterpret_cast<const Packet<T>*>(vector + i); };
    Pieces pieces;
#pragma unroll
    for (int p = 0; p < PACKETS; ++p) pieces.rows[p] = packet_at(top + row(p * WIDTH));
#pragma unroll
    for (int p = 0; p < RUN / WIDTH; ++p) pieces.columns[p] = packet_at(left + column(first + p * WIDTH));
    return pieces;
  }

  INLINE void update(Entries& entries, int first, const T* vectors) const {
    const Pieces x = pieces_of(vectors, first), y = pieces_of(vectors + pass.length, first);
    for_each_entry([&](int r, int c) {
      T& entry = entries(r, c);
      entry = minus_product(entry, x.at_row(r), conj(y.at_column(c)));
      if (SIDE == Side::BOTH) entry = minus_product(entry, y.at_row(r), conj(x.at_column(c)));
    });
  }

  // Keeps a Hermitian matrix's zeros above the diagonal, and hands over the line through the head.
  INLINE void tend_the_edge(Entries& entries, int first) const {
    for_each_entry([&](int r, int c) {
      const int i = top + row(r), j = left + column(first + c);
      T& entry = entries(r, c);
      if (SIDE == Side::BOTH && i <= j) entry = from_real<T>(i == j ? real_part(entry) : 0);
      if (SIDE == Side::LEFT && i == pass.head) pass.out.next[j] = conj(entry);
      if (SIDE != Side::LEFT && j == pass.head) pass.out.next[i] = entry;
    });
  }

  // It is its own mirror image, and must count once.
  INLINE void drop_the_diagonal(Entries& entries, int first) const {
    for_each_entry([&](int r, int c) {
      if (row(r) == column(first + c)) entries(r, c) = T{};
    });
  }

  // Adds up the lanes' sums of their rows. Lane i gets that of the tile's row i.
  INLINE T total_of_a_row(const T (&sums)[ROWS]) const {
    T kept{};
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
      const T pair = sums[r] + shuffle_xor(sums[r], 8), total = pair + shuffle_xor(pair, 16);
      if (r == across) kept = total;
    }
    const int i = threadIdx.x % 32, r = i / (8 * WIDTH) * WIDTH + i % WIDTH;
    return shuffle(kept, r * 8 + i / WIDTH % 8, 32);
  }

  // Likewise of the run's column `down % RUN`. Lanes trade half of their sums at a time, which saves shuffles.
  INLINE T total_of_a_column(T (&sums)[RUN]) const {
#pragma unroll
    for (int half = RUN / 2; half > 0; half /= 2) {
#pragma unroll
      for (int c = 0; c < half; ++c) {
        const T lower = sums[c], upper = sums[c + half];
        sums[c] = (down & half ? upper : lower) + shuffle_xor(down & half ? lower : upper, half);
      }
    }
#pragma unroll
    for (int distance = RUN; distance < 8; distance *= 2) sums[0] = sums[0] + shuffle_xor(sums[0], distance);
    return sums[0];
  }
};

// The tiles from the head's row and column on are dealt out to `warps` warps, of which the caller's is number `warp`.
// Those may be in several blocks. It has no barrier.
template <Side SIDE, class T, bool HERMITIAN>
INLINE void sweep(const Tiles<T, HERMITIAN>& a, const Pass<T>& pass, int warp, int warps) {
  const int lane = threadIdx.x % 32, first = pass.head / TILE, side = a.across() - first;
#pragma unroll 1
  for (Place<HERMITIAN> at(warp, side, pass.backward); at.is_within(side);
       at.advance(pass.backward ? -warps : warps, side)) {
    const int row = first + at.row, column = first + at.column, top = row * TILE, left = column * TILE;

    // A tile below the diagonal also stands for its mirror image, and one on the diagonal is its own.
    const bool is_own_image = HERMITIAN && row == column;
    const bool at_edge = (SIDE == Side::LEFT ? row : column) == first || is_own_image;
    const auto [of_row, of_column] = TileSweep<SIDE, T>{{}, pass, a.tile(row, column), top, left}.run(at_edge);
    T* const shares = pass.out.shares + lane;
    if (SIDE != Side::LEFT) shares[column * pass.length + top] = is_own_image ? of_row + of_column : of_row;
    if (SIDE != Side::RIGHT && !is_own_image) shares[row * pass.length + left] = of_column;
  }
}

}  // namespace ld::large_spectral
