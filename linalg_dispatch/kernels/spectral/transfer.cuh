// Into shared memory and back: reading a matrix, scaling it, and writing sorted values and vectors.
#pragma once
#include "spectral/crew.cuh"
#include "spectral/range.cuh"

// Copies go straight to shared memory, so that a small team does not wait for each of its many entries in turn.
INLINE void fetch(const Crew& crew, Slab to, const View& from, int rows, int columns, bool is_lower) {
  crew.share_entries(from, rows, columns, [&](int i, int j, const T* entry) {
    if (!is_lower || i >= j) start_copy(&to(i, j), entry);
    if (is_lower && i > j) start_copy(&to(j, i), entry);
  });
  finish_copies();
  __syncthreads();
}

// Gives a fetched column its true values and its padding. Returns its largest part, or -1 if it is not finite.
INLINE Real resolve_column(Slab a, int j, const View& from, int rows, bool is_lower) {
  Real largest = 0;
  bool is_finite = true;
#pragma unroll 1
  for (int p = 0; p < a.packets; ++p) {
    Packet<T> packet = a.column(j)[p];
#pragma unroll
    for (int k = 0; k < PACKET; ++k) {
      const int i = p * PACKET + k;
      T value = i < rows ? from.resolve(packet.values[k]) : T{};
      if (is_lower && i < j) value = conj(value);
      if (is_lower && i == j) value = from_real<T>(real_part(value));
      largest = fmax(largest, largest_part(value));
      is_finite &= is_zero(value - value);
      packet.values[k] = value;
    }
    a.column(j)[p] = packet;
  }
  return is_finite ? largest : -1;
}

// Reads the matrix and scales it. `sizes` is scratch, an entry a column. Ends with a barrier.
INLINE Outcome load_scaled(const Crew& crew, Slab a, View from, int rows, int columns, int stored,
                           Real* sizes) {
  if (stored == UPPER) from = from.adjoint();
  fetch(crew, a, from, rows, columns, stored != WHOLE);
  crew.share(0, columns, [&](int j) { sizes[j] = resolve_column(a, j, from, rows, stored != WHOLE); });
  __syncthreads();

  Real largest = 0;
  bool failed = false;
#pragma unroll 2
  for (int j = 0; j < (crew.works() ? columns : 0); ++j) {
    largest = fmax(largest, sizes[j]);
    failed |= sizes[j] < 0;
  }
  const Scaling scaling(largest, !failed);
  crew.share(0, columns, [&](int j) {
#pragma unroll 1
    for (int p = 0; p < a.packets; ++p) {
      Packet<T> packet = a.column(j)[p];
#pragma unroll
      for (T& value : packet.values) value = scaling(value);
      a.column(j)[p] = packet;
    }
  });
  __syncthreads();
  return scaling.outcome;
}

// Finds the order of the keys, the least first and equal ones as they come. Each worker counts those that go before
// its own, which takes no exchanges. Ends with a barrier.
template <class Key>
INLINE void sort(const Crew& crew, int count, int* order, const Key& key) {
  crew.share(0, count, [&](int j) {
    const Real own = key(j);
    int rank = 0;
#pragma unroll 4
    for (int i = 0; i < count; ++i) rank += key(i) < own || (key(i) == own && i < j);
    order[rank] = j;
  });
  __syncthreads();
}

template <int SLOT, class Value>
INLINE void store_values(const Crew& crew, int count, Outcome outcome, const Value& value) {
  const Tensor<SLOT, Real> values{crew.call};
  crew.share(0, count, [&](int i) { values.matrix(crew.matrix)[values.row(i)] = outcome.unscaled(value(i)); });
}

template <class Value>
INLINE void store_entries(const Crew& crew, View to, int rows, int columns, Outcome outcome, const Value& value) {
  crew.share_entries(to, rows, columns, [&](int i, int j, T* entry) {
    const T found = outcome.checked(value(i, j));
    *entry = to.conjugated ? conj(found) : found;
  });
}

template <int SLOT>
INLINE void report_outcome(const Crew& crew, Outcome outcome) {
  if (crew.leads()) report_info<SLOT>(crew.call, crew.matrix, outcome.failed);
}
