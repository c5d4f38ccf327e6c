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

  template <int SLOT>
  INLINE void report(Outcome outcome) const {
    if (lane < matrices) report_info<SLOT>(call, matrix, outcome.failed);
  }
};
