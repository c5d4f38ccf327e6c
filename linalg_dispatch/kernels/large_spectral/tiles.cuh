// A matrix in global memory while it is reduced to a band, and what one step of that leaves for the next.
//
// The matrix lies in square tiles, each contiguous and by columns, so a warp reads 4 KiB or more at a stretch. Zeros
// pad it to whole tiles. A Hermitian matrix has only the tiles of its lower triangle, with zeros above the diagonal.
#pragma once
#include "include/matrix.cuh"
#include "include/packet.cuh"

namespace ld::large_spectral {

constexpr int TILE = 32;  // a lane for each row

// All that a step reads of the one before. Each block reads all of it, so two of these take turns: a fast block never
// overwrites what a slow one has still to read.
template <class T>
struct Handover {
  T* reflector;  // the step's vector, whose head is 1
  T* next;       // the column or row that the next step clears, without this step's update
  T* shares;     // of the matrix times the reflector: a vector from each line of jobs, to be added up
  T* tau;
};

// A job is what a warp takes at once: `span` tiles a side. Larger jobs leave fewer shares, and smaller ones end sooner.
// shapes.py mirrors the sizes.
template <class T, bool HERMITIAN>
struct Tiles {
  T* data;
  int n, span;

  INLINE int across() const { return ceil_div(n, TILE); }
  INLINE int jobs_across() const { return ceil_div(n, span * TILE); }
  INLINE int length() const { return jobs_across() * span * TILE; }  // of a vector
  INLINE int count() const { return HERMITIAN ? across() * (across() + 1) / 2 : across() * across(); }

  INLINE T* tile(int row, int column) const {
    return data + (HERMITIAN ? row * (row + 1) / 2 + column : row * across() + column) * (TILE * TILE);
  }

  INLINE Handover<T> handover(int turn) const {
    T* const first = data + count() * (TILE * TILE) + turn * ((jobs_across() + 2) * length() + TILE);
    return {first, first + length(), first + 2 * length(), first + (jobs_across() + 2) * length()};
  }
};

// A place in a square of tiles or jobs, or in its lower triangle, counted row by row.
template <bool LOWER>
struct Place {
  int row = 0, column = 0;

  INLINE Place(int index, int side) { advance(index, side); }

  // The row is `side` once it is past the end.
  INLINE void advance(int places, int side) {
    column += places;
#pragma unroll 1
    while (row < side && column >= (LOWER ? row + 1 : side)) column -= LOWER ? row + 1 : side, ++row;
  }
};

}  // namespace ld::large_spectral
