// Rolled loops in which a block shares out one matrix, whose sizes come at run time. If the block has several rows of
// threads, each row does so with a matrix of its own.
#pragma once
#include "include/scalar.cuh"

// The team of a tuned kernel. A reference algorithm is told it where that decides the order of operations.
struct TeamShape {
  int rows, columns;
};

// The block shares out the indices below `count`.
template <class Visit>
INLINE void for_each_index(int count, const Visit& visit) {
#pragma unroll 1
  for (int i = threadIdx.x; i < count; i += blockDim.x) visit(i);
}

// The block shares out a matrix, with neighbouring threads down a column. The threads on a column are a power of two,
// as the block is, so nothing is divided.
// For each of its rows, a thread's visitor is given a loop over its columns.
template <class Visit>
INLINE void for_each_row(int rows, int columns, const Visit& visit) {
  const int shift = min(32 - __clz(max(rows - 1, 0)), 31 - __clz(blockDim.x));
  if (static_cast<int>(threadIdx.x >> shift) >= columns) return;
#pragma unroll 1
  for (int i = threadIdx.x & ((1 << shift) - 1); i < rows; i += 1 << shift) {
    visit(i, [&](const auto& visit_column) {
#pragma unroll 1
      for (int j = threadIdx.x >> shift; j < columns; j += blockDim.x >> shift) visit_column(j);
    });
  }
}

// The same, for a visitor of single entries.
template <class Visit>
INLINE void for_each_entry(int rows, int columns, const Visit& visit) {
  for_each_row(rows, columns, [&](int i, const auto& for_each_column) { for_each_column([&](int j) { visit(i, j); }); });
}
