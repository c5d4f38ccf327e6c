// The results' values, in the matrix's own scale, and `info`. Eigenvalues ascend; with `config::SINGULAR` they are
// singular values, and descend. `call.LANES` threads seek each.
#include "large_spectral/arrays_io.cuh"
#include "large_spectral/bisection.cuh"

enum Slot { BAND, OUTCOME, VALUES, INFO };

KERNEL band_values(const Call call) {
  wait_for_previous_kernel();
  const int n = call.width, at_once = blockDim.x / call.LANES;
  const Outcome outcome = outcome_of<OUTCOME>(call);
  BandRow* const band = reinterpret_cast<BandRow*>(shared_memory());

  // The square of an entry over a tiny singular value must be finite, so that band is scaled down to near 1.
  constexpr Real UNIT = config::SINGULAR ? ld::spectral::LARGEST<Real> : 1;
  constexpr Real BOUND = ld::spectral::LARGEST<Real> / UNIT * 0x1p14;  // above 2 sqrt(2) n times the range's top
  for_each_index(n, [&](int i) {
    const BandRow row = band_of<BAND>(call)[i];
    band[i] = {row.diagonal * (1 / UNIT), row.beside * (1 / UNIT)};
  });
  __syncthreads();

#pragma unroll 1
  for (int first = blockIdx.y * at_once; first < n; first += gridDim.y * at_once) {
    const int j = first + threadIdx.x / call.LANES;
    const Real value = ld::large_spectral::bisect<config::SINGULAR>(band, n, min(j, n - 1), BOUND, call.LANES);
    if (j < n && threadIdx.x % call.LANES == 0) {
      Tensor<VALUES, Real>{call}.element(blockIdx.x, config::SINGULAR ? n - 1 - j : j) = outcome.unscaled(value * UNIT);
    }
  }
  if (blockIdx.y == 0 && threadIdx.x == 0) *array_of<INFO, int>(call) = outcome.failed;
}
