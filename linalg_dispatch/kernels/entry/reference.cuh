// What the reference kernels share. One stands in for a tuned kernel until that is compiled, and gives the same bits.
//
// It takes at run time what the tuned kernel is compiled for: sizes, layouts and flags. So one serves every size, and
// with its loops rolled it compiles in a fraction of a second. A row of the block takes a matrix, and keeps it in
// shared memory. Mostly there is one row. Tiny matrices get a few threads each and share a block, since a GPU starts
// only about a billion blocks a second. Barriers hold all the rows, so none may depend on a matrix's values.
//
// To match, every entry must go through the same operations in the same order. That includes terms that are zero, which
// a tuned kernel adds where a branch would cost more: they turn -0 into 0, and beside an infinity they give NaN.
#pragma once
#include "entry/any_layout.cuh"

// Rows past the end of the batch repeat its last matrix, and write what that one's row does.
INLINE unsigned own_matrix(const Call& call) {
  return min(blockIdx.x * blockDim.y + threadIdx.y, static_cast<unsigned>(call.matrices) - 1);
}

template <int SLOT>
INLINE View own_view(const Call& call) { return view_of<SLOT>(call, own_matrix(call)); }

INLINE Arena own_arena(const Call& call) { return {shared_memory() + threadIdx.y * call.OWN_BYTES}; }

// Some of the block's right-hand sides, in shared memory.
struct Columns {
  const Call& call;
  const Work x;
  const unsigned first;
  const int count;

  template <int SLOT, class E = T>
  INLINE Offset start_of(int c) const {
    const Tensor<SLOT, E> tensor{call};
    const bool is_flat = config::COLUMN_DIMS == 3 && call.column_sizes[1] == 1;  // as mostly: it spares two divisions
    return is_flat ? (first + c) * tensor.strides().column[2] : tensor.column(first + c);
  }

  // Row i takes row `origin[i]`, or row i without `origin`. Zeros follow, up to `height`. Ends with a barrier.
  template <int SLOT>
  INLINE void load(int rows, int height, const int* origin = nullptr) const {
    const View b = own_view<SLOT>(call);
    in_order_of(b, height, count, [&](int i, int c) {
      const bool wanted = i < rows;
      start_copy(&x(i, c), b.data + (wanted ? (origin ? origin[i] : i) * b.down + start_of<SLOT>(c) : 0), wanted);
    });
    finish_copies();
    if (b.conjugated || b.negated) {
      in_order_of(b, height, count, [&](int i, int c) { x(i, c) = i < rows ? b.resolve(x(i, c)) : T{}; });
    }
    __syncthreads();
  }

  // Row i goes to row `origin[i]`, or to row i without `origin`. It lies between two barriers.
  template <int SLOT>
  INLINE void store(int rows, const int* origin = nullptr) const {
    const View result = own_view<SLOT>(call);
    __syncthreads();
    in_order_of(result, rows, count, [&](int i, int c) {
      result.data[(origin ? origin[i] : i) * result.down + start_of<SLOT>(c)] = x(i, c);
    });
    __syncthreads();
  }
};

// Hands the body `call.CHUNK` columns at a time, in `x`. The blocks along y share a matrix and take chunks in turn.
template <class Body>
INLINE void for_each_chunk(const Call& call, Work x, unsigned columns, const Body& body) {
  const unsigned width = call.CHUNK;
#pragma unroll 1
  for (unsigned first = blockIdx.y * width; first < columns; first += gridDim.y * width) {
    body(Columns{call, x, first, static_cast<int>(min(width, columns - first))});
  }
}

// As `Group::report`.
template <int SLOT>
INLINE void report(const Call& call, int info) {
  if (threadIdx.x == 0 && blockIdx.y == 0) report_info<SLOT>(call, own_matrix(call), info);
}
