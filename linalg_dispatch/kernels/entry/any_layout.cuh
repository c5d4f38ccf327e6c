// For kernels that take sizes, layouts and flags at run time, so that one serves every call of its op and dtype.
#pragma once
#include "entry/arguments.cuh"
#include "include/block_loops.cuh"
#include "include/matrix.cuh"

// The kernel's one argument. A reference kernel's settings have the names of the tuned kernel's constants.
struct Call : Arguments, config::Settings {};

using View = StridedMatrix<T>;
using Work = ColumnMajor<T>;

// A matrix in one slot of the arguments, by default the block's. For right-hand sides, see `Columns` in reference.cuh.
template <int SLOT>
INLINE View view_of(const Call& call, unsigned matrix = blockIdx.x) {
  const Strides& strides = call.strides[SLOT];
  const bool conjugated = call.CONJUGATED >> SLOT & 1, negated = call.NEGATED >> SLOT & 1;
  return {Tensor<SLOT>{call}.matrix(matrix), strides.row, strides.column[0], conjugated, negated};
}

// As `for_each_entry`, in the order in which a tensor lies in memory, so that its accesses coalesce.
template <class Visit>
INLINE void in_order_of(const View& tensor, int rows, int columns, const Visit& visit) {
  const bool by_rows = tensor.across < tensor.down;
  for_each_entry(by_rows ? columns : rows, by_rows ? rows : columns,
                 [&](int along, int line) { visit(by_rows ? line : along, by_rows ? along : line); });
}

// Fills the entries of the work matrix that are `wanted`, and the others with zeros. The loop is rolled, so plain loads
// would wait for memory one after the other. Ends with a barrier.
template <class Wanted>
INLINE void load_entries(Work to, const View& from, int rows, int columns, const Wanted& wanted) {
  in_order_of(from, rows, columns, [&](int i, int j) {
    start_copy(&to(i, j), wanted(i, j) ? &from.at(i, j) : from.data, wanted(i, j));
  });
  finish_copies();
  if (from.conjugated || from.negated) {
    in_order_of(from, rows, columns, [&](int i, int j) { to(i, j) = wanted(i, j) ? from.resolve(to(i, j)) : T{}; });
  }
  __syncthreads();
}

// Fills `height` rows, with zeros below the tensor's own.
INLINE void load_matrix(Work to, const View& from, int rows, int columns, int height) {
  load_entries(to, from, height, columns, [&](int i, int) { return i < rows; });
}

template <class Value>
INLINE void store_matrix(const View& to, int rows, int columns, const Value& value) {
  in_order_of(to, rows, columns, [&](int i, int j) { to.at(i, j) = value(i, j); });
}
