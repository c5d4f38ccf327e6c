// For a block of one warp, whose first `config::MATRICES` lanes each have a matrix of up to `config::N` a side.
#pragma once
#include "entry/any_layout.cuh"
#include "serial_spectral/sheet.cuh"

using namespace ld::serial_spectral;

constexpr int N = config::N;

struct Lanes {
  const Call& call;
  const unsigned first = blockIdx.x * config::MATRICES;
  const int lane = threadIdx.x, matrices = min(config::MATRICES, static_cast<int>(call.matrices - first));
  const unsigned matrix = first + min(lane, matrices - 1);  // A lane without a matrix may still form addresses.

  INLINE static T* data_of(const View& tensor, int owner) {
    return reinterpret_cast<T*>(shuffle(reinterpret_cast<Offset>(tensor.data), owner, 32));
  }

  // Stores the values in order, and calls `place(rank, j)` for each j below N. Each value counts those that go before
  // it, so no lane branches by itself.
  template <int SLOT, bool DESCENDING, class Place>
  INLINE void store_values(Line<Real> d, int n, Outcome outcome, const Place& place) const {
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
      place(rank, j);
    }
  }

  template <int SLOT>
  INLINE void report(Outcome outcome) const {
    if (lane < matrices) report_info<SLOT>(call, matrix, outcome.failed);
  }
};
