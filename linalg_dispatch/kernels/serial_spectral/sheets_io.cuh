// The way in and out for the kernels with vectors, whose matrices lie in sheets. A lane past the batch has zeros.
//
// A lane that loaded its own matrix would touch a sector of memory for every entry. So the whole warp moves one lane's
// matrix after the other.
#pragma once
#include "serial_spectral/lanes_io.cuh"

// shapes.py mirrors its size.
template <int SHEETS>
struct Memory {
  T sheets[SHEETS][N * N * PITCH];
  Real d[N * 32], e[N * 32];
};

template <int SHEETS>
struct Warp : Lanes {
  Memory<SHEETS>& memory = *reinterpret_cast<Memory<SHEETS>*>(shared_memory());
  const Line<Real> d{memory.d + lane, 32}, e{memory.e + lane, 32};

  INLINE Sheet<T, N> sheet(int which, int of_lane) const { return {memory.sheets[which] + of_lane}; }

  // Calls `visit(lane, i, j, entry)` for the entries of all the lanes' matrices. `tensor` is the caller's own.
  template <class Visit>
  INLINE void for_each_entry_of(const View& tensor, int rows, int columns, const Visit& visit) const {
    const bool by_rows = tensor.across < tensor.down;
    const int length = by_rows ? columns : rows;
#pragma unroll 1
    for (int first = 0; first < rows * columns; first += 32) {
      const int along = (first + lane) % length, line = (first + lane) / length;
      const int i = by_rows ? line : along, j = by_rows ? along : line;
      const Offset offset = i * tensor.down + j * tensor.across;
#pragma unroll 4
      for (int owner = 0; owner < matrices; ++owner) {
        T* const start = data_of(tensor, owner);
        if (first + lane < rows * columns) visit(owner, i, j, start + offset);
      }
    }
  }

  // Fills the first sheet, in the range of spectral/range.cuh. With LOWER it reads that triangle, and mirrors it.
  template <bool LOWER>
  INLINE Outcome load(const View& a, int rows, int columns) const {
    for_each_entry_of(a, rows, columns, [&](int owner, int i, int j, const T* entry) {
      if (!LOWER || i >= j) start_copy(&sheet(0, owner)(i, j), entry);
    });
    finish_copies();
    __syncwarp();

    const Sheet<T, N> own = sheet(0, lane);
    const auto for_each = [&](const auto& visit) {
#pragma unroll 1
      for (int j = 0; j < N; ++j) {
#pragma unroll
        for (int i = 0; i < N; ++i) {
          if (LOWER && i < j) continue;
          const T entry = i < rows && j < columns && lane < matrices ? a.resolve(own(i, j)) : T{};
          visit(i, j, LOWER && i == j ? from_real<T>(real_part(entry)) : entry);
        }
      }
    };
    Real largest = 0;
    T nan_unless_finite{};
    for_each([&](int, int, T entry) {
      largest = fmax(largest, largest_part(entry)), nan_unless_finite = nan_unless_finite + (entry - entry);
    });
    const Scaling<Real> scaled(largest, is_zero(nan_unless_finite));
    for_each([&](int i, int j, T entry) {
      if (LOWER) own(j, i) = conj(scaled(entry));
      own(i, j) = scaled(entry);
    });
    return scaled.outcome;
  }

  // Stores the values in `d`, and leaves in `e` the column that goes with each of them. Each value counts those that go
  // before it, so no lane branches by itself.
  template <int SLOT, bool DESCENDING>
  INLINE void store_values(int n, Outcome outcome) const {
    const Tensor<SLOT, Real> values{call};
    Real* const own = values.matrix(matrix);
    const auto key = [&](int j) { return j >= n ? BEYOND_ALL<Real> : outcome.failed ? 0 : DESCENDING ? -d[j] : d[j]; };
    Real keys[N];
#pragma unroll
    for (int j = 0; j < N; ++j) keys[j] = key(j);
#pragma unroll 1
    for (int j = 0; j < N; ++j) {
      const Real own_key = key(j);
      int rank = 0;
#pragma unroll
      for (int i = 0; i < N; ++i) rank += (keys[i] < own_key) | ((keys[i] == own_key) & (i < j));
      if (j < n && lane < matrices) own[values.row(rank)] = outcome.unscaled(d[j]);
      e[rank] = j;
    }
  }

  // After `store_values`. Columns past the n-th stay where they are.
  INLINE void store_vectors(const View& to, int which, int rows, int columns, Outcome outcome) const {
    const unsigned failures = __ballot_sync(WHOLE_WARP, outcome.failed);
    __syncwarp();
    for_each_entry_of(to, rows, columns, [&](int owner, int i, int j, T* entry) {
      const T found = sheet(which, owner)(i, static_cast<int>(memory.e[j * 32 + owner]));
      *entry = failures >> owner & 1 ? not_a_number<T>() : to.conjugated ? conj(found) : found;
    });
  }
};
