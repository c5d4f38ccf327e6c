// Steps of reduction.cuh, on the tiles that load_tiles.cu has filled.
//
// With `call.VECTORS`, reflector k goes to column k of LEFT, or of RIGHT if it acts from that side alone. The whole
// column is written, with its zeros and its head, so that products can use it. TAUS has n for each side.
#include "large_spectral/reduction.cuh"
#include "large_spectral/steps_io.cuh"

using namespace ld::large_spectral;

enum Slot { LEFT, RIGHT, TAUS, TILES, BAND };
constexpr bool HERMITIAN = config::HERMITIAN;

KERNEL reduce_to_band(const Call call) {
  wait_for_previous_kernel();
  const int n = call.width;
  const Reduction<T, HERMITIAN> reduction({array_of<TILES, T>(call), n, call.SPAN}, Arena{shared_memory()});

  for_each_step(call, [&](int number) {
    const Step<HERMITIAN> step{number};
    const auto found = reduction.find_reflector(step);
    const bool is_right = !HERMITIAN && !step.is_from_the_left();

    // The last block keeps the results, since the first hands over to the next step.
    if (blockIdx.y == gridDim.y - 1 && reduction.has_line(step)) {
      BandRow& row = band_of<BAND>(call)[step.line()];
      if (HERMITIAN) row.diagonal = found.diagonal;
      (step.is_from_the_left() ? row.diagonal : row.beside) = found.length;
      if (call.VECTORS) array_of<TAUS, T>(call)[is_right * n + step.line()] = found.tau;
    }
    if (blockIdx.y == gridDim.y - 1 && call.VECTORS) {
      T* const column = (is_right ? array_of<RIGHT, T>(call) : array_of<LEFT, T>(call)) + step.line() * n;
      for_each_index(n, [&](int i) { column[i] = reduction.vectors.u[i]; });
    }
    reduction.sweep_with(step, found.tau, blockIdx.y, gridDim.y);
  });
}
