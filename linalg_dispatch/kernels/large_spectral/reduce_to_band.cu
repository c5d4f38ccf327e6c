// `call.STEPS` steps of reduction.cuh from `call.start` on, on the tiles that load_tiles.cu has filled. The grid's
// first dimension is the batch, and its second shares out a matrix. Only a matrix's first launch may do that.
//
// With `call.VECTORS`, reflector k goes to column k of LEFT, or of RIGHT if it acts from that side alone. The whole
// column is written, with its zeros and its head, so that products can use it. TAUS has n for each side.
#include "large_spectral/arrays_io.cuh"
#include "large_spectral/reduction.cuh"

using namespace ld::large_spectral;

enum Slot { LEFT, RIGHT, TAUS, TILES, BAND };
constexpr bool HERMITIAN = config::HERMITIAN;

KERNEL reduce_to_band(const Call call) {
  wait_for_previous_kernel();
  const int n = call.width, shares = gridDim.y;
  Arena arena{shared_memory()};
  const Reduction<T, HERMITIAN> reduction({array_of<TILES, T>(call), n}, call.PERIOD, arena);

  // The first `call.SUMMED` steps take two turns, one of them to sum ahead.
  int expected = call.start;
  relay(call.STEPS + call.SUMMED, shares, reduction.a.progress(), *arena.take<int>(1), [&](int turn, int share) {
    const bool is_summed = turn < 2 * call.SUMMED;
    const Step<HERMITIAN> step{static_cast<int>(call.start) + (is_summed ? turn / 2 : turn - call.SUMMED)};
    if (is_summed && turn % 2 == 0) return reduction.sum_ahead(step, share, shares);
    if (step.number > expected) reduction.catch_up(step);
    expected = step.number + 1;
    const auto found = reduction.find_reflector(step, is_summed);
    const bool is_right = step.is_from_the_right();

    // The last share keeps the results, since the first hands over to the next step.
    if (share == shares - 1 && reduction.has_line(step)) {
      BandRow& row = band_of<BAND>(call)[step.line()];
      if (HERMITIAN) row.diagonal = found.diagonal;
      (step.is_from_the_left() ? row.diagonal : row.beside) = found.length;
      if (call.VECTORS) array_of<TAUS, T>(call)[is_right * n + step.line()] = found.tau;
    }
    if (share == shares - 1 && call.VECTORS) {
      T* const column = (is_right ? array_of<RIGHT, T>(call) : array_of<LEFT, T>(call)) + step.line() * n;
      for_each_index(n, [&](int i) { column[i] = reduction.reflector_at(step, i); });
    }
    reduction.sweep_with(step, found.tau, share, shares);
  });
}
