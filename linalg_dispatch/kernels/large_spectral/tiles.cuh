// A matrix in global memory while it is reduced to a band, and what one step of that leaves for the next.
//
// The matrix lies in square tiles, each contiguous and by columns, so a warp reads 4 KiB or more at a stretch. Zeros
// pad it to whole tiles. A Hermitian matrix has only the tiles of its lower triangle, with zeros above the diagonal.
#pragma once
#include "include/matrix.cuh"
#include "include/packet.cuh"
#include "large_spectral/relay.cuh"

namespace ld::large_spectral {

constexpr int TILE = 32;  // a lane for each row

// All that a step reads of the one before. Each block reads all of it, so two of these take turns: a fast block never
// overwrites what a slow one has still to read.
template <class T>
struct Handover {
  T* reflector;  // the step's vector, whose head is 1
  T* next;       // the column or row that the next step clears, without this step's update
  T* shares;     // of the matrix times the reflector: a vector from each line of tiles, to be added up
  T* tau;
};

// shapes.py mirrors the sizes.
template <class T, bool HERMITIAN>
struct Tiles {
  T* data;
  int n;

  INLINE int across() const { return ceil_div(n, TILE); }
  INLINE int length() const { return across() * TILE; }  // of a vector
  INLINE int count() const { return HERMITIAN ? across() * (across() + 1) / 2 : across() * across(); }

  INLINE T* tile(int row, int column) const {
    return data + (HERMITIAN ? row * (row + 1) / 2 + column : row * across() + column) * (TILE * TILE);
  }

  INLINE Handover<T> handover(int turn) const {
    T* const first = data + count() * (TILE * TILE) + turn * ((across() + 2) * length() + TILE);
    return {first, first + length(), first + 2 * length(), first + (across() + 2) * length()};
  }

  // These two serve only where blocks share the matrix. The first has a cache line to itself.
  INLINE Progress& progress() const { return *reinterpret_cast<Progress*>(handover(2).reflector); }
  INLINE T* owed_updates() const { return handover(2).reflector + TILE; }
};

// A lane has four rows of eight columns of a tile. Its rows come in packets, and eight lanes cover 128 bytes with them.
template <class T>
struct Patch {
  static constexpr int ROWS = 4, COLUMNS = 8, WIDTH = Packet<T>::SIZE, PACKETS = ROWS / WIDTH;

  const int down = threadIdx.x % 8, across = threadIdx.x % 32 / 8;

  INLINE int row(int r) const { return (r / WIDTH * 8 + down) * WIDTH + r % WIDTH; }
  INLINE int column(int c) const { return across * COLUMNS + c; }
};

// A place in a square of tiles, or in its lower triangle, counted row by row.
template <bool LOWER>
struct Place {
  int row, column;

  // A place counted `backward` starts from the last.
  INLINE Place(int index, int side, bool backward = false) : row(backward ? side - 1 : 0), column(row) {
    advance(backward ? -index : index, side);
  }

  INLINE bool is_within(int side) const { return row >= 0 && row < side; }

  INLINE void advance(int places, int side) {
    column += places;
#pragma unroll 1
    while (row < side && column >= width(side)) column -= width(side), ++row;
#pragma unroll 1
    while (row >= 0 && column < 0) --row, column += width(side);
  }

 private:
  INLINE int width(int side) const { return LOWER ? row + 1 : side; }
};

}  // namespace ld::large_spectral
