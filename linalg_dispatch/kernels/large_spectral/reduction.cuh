// Householder's reduction of a square matrix in global memory: of a Hermitian one to a tridiagonal band, as LAPACK's
// hetd2, and of any other to a bidiagonal one, as gebd2. Golub and Van Loan, Matrix Computations, sections 8.3 and 5.4.
//
// A step finishes the update that the last reflector calls for, finds the next reflector, and sweeps the matrix with
// both. Only the sweep is shared among blocks. Each does the rest for itself, so they need meet only between steps.
#pragma once
#include "householder/reflector.cuh"
#include "include/block_loops.cuh"
#include "large_spectral/sweep.cuh"
#include "spectral/band.cuh"

namespace ld::large_spectral {

// A Hermitian matrix takes n steps. Any other takes 2 n, from the left and from the right in turn; one from the right
// is one from the left on the adjoint.
template <bool HERMITIAN>
struct Step {
  int number;

  INLINE bool is_from_the_left() const { return !HERMITIAN && number % 2 == 0; }
  INLINE int line() const { return HERMITIAN ? number : number / 2; }  // that it clears, and the last reflector's head
  INLINE int head() const { return line() + !is_from_the_left(); }     // of its reflector
  INLINE int first() const { return HERMITIAN ? line() : head(); }     // entry of the line that is not yet in the band
};

// The sum over the block, for every thread. `board` has an entry for each warp. It has one barrier.
template <class E>
INLINE E block_sum(E value, E* board) {
  value = over_warp(value, [](E a, E b) { return a + b; });
  if (threadIdx.x % 32 == 0) board[threadIdx.x / 32] = value;
  __syncthreads();
  E sum{};
#pragma unroll 4
  for (int warp = 0; warp < blockDim.x / 32; ++warp) sum = sum + board[warp];
  return sum;
}

// One block's part in reducing a matrix that has been brought into the range of spectral/range.cuh.
template <class T, bool HERMITIAN>
struct Reduction {
  using Real = RealOf<T>;
  using Step = large_spectral::Step<HERMITIAN>;

  const Tiles<T, HERMITIAN> a;
  const StepVectors<T> vectors;
  double* const squares_board;  // in double precision, since a reflector is only as unitary as its squares are right
  T* const overlap_board;
  T& mailbox;  // for the head of the line

  // What a step adds to the results. The reflector itself is `vectors.u`.
  struct Found {
    Real diagonal;  // of a Hermitian matrix. Only the thread for which `has_line` holds has it.
    Real length;    // what the head becomes
    T tau;
  };

  // shapes.py mirrors its shared memory.
  INLINE Reduction(Tiles<T, HERMITIAN> a, Arena arena)
      : a(a), vectors{arena.take<T>(a.length()), arena.take<T>(a.length()), arena.take<T>(a.length())},
        squares_board(arena.take<double>(32)), overlap_board(arena.take<T>(32)), mailbox(*arena.take<T>(1)) {}

  INLINE static bool has_line(Step step) { return threadIdx.x == step.line() % blockDim.x; }

  // The step's reflector, from what the step before handed over. Ends with a barrier.
  INLINE Found find_reflector(Step step) const {
    const Handover<T> in = a.handover(step.number % 2);
    const T overlap = add_up_shares(step, in);
    Found found{};
    const double squares = block_sum(update_line(step, in, overlap, found.diagonal), squares_board);

    // What is left of a matrix of equal entries shrinks by eps a step, and would stay among the subnormals. Its nearly
    // equal reflectors add up their rounding errors, so a tail is dropped where the kernels on the chip drop it.
    const T head = step.head() < a.n ? mailbox : T{};
    const bool has_tail = squares >= spectral::LEAST_SQUARES<Real>;
    const Real size = has_tail ? static_cast<Real>(sqrt(squares)) : 0;
    const Real scale = normalizer(fmax(size, largest_part(head)));
    const householder::Reflector<T> reflector(head, size, scale, has_tail ? squares * scale * scale : 0);
    for_each_index(a.length(), [&](int i) {
      const bool is_head = i == step.head() && i < a.n, in_tail = has_tail && i > step.head() && i < a.n;
      vectors.u[i] = in_tail ? vectors.u[i] * scale * reflector.to_unit_head : from_real<T>(is_head);
    });
    found.length = real_part(reflector.diagonal), found.tau = reflector.tau;
    __syncthreads();
    return found;
  }

  // This block is number `block` of the `blocks` that share the matrix. All of them must be through before the next
  // step starts in any.
  INLINE void sweep_with(Step step, T tau, int block, int blocks) const {
    if (step.head() >= a.n) return;
    const Handover<T> out = a.handover(1 - step.number % 2);
    if (block == 0) for_each_index(a.n, [&](int i) { out.reflector[i] = vectors.u[i]; });
    if (block == 0 && threadIdx.x == 0) *out.tau = tau;

    // Neighbouring jobs go to different blocks, so the last few still spread over all of them.
    const int warp = warp_index() * blocks + block, warps = blockDim.x / 32 * blocks;
    if constexpr (HERMITIAN) sweep<Side::BOTH>(a, step.head(), vectors, out, warp, warps);
    else if (step.is_from_the_left()) sweep<Side::LEFT>(a, step.head(), vectors, out, warp, warps);
    else sweep<Side::RIGHT>(a, step.head(), vectors, out, warp, warps);
  }

 private:
  // Fetches the last reflector v, and leaves the matrix times v in the place of u. Returns v^H A v, if HERMITIAN.
  INLINE T add_up_shares(Step step, const Handover<T>& in) const {
    const int first_job = step.line() / TILE / a.span, jobs = a.jobs_across(), length = a.length();
    T overlap{};
    for_each_index(length, [&](int i) {
      T v{}, image{};
      if (step.number > 0 && i >= step.line() && i < a.n) {
        v = in.reflector[i];
#pragma unroll 8
        for (int job = first_job; job < jobs; ++job) image = image + in.shares[job * length + i];
      }
      vectors.v[i] = v, vectors.u[i] = image;
      overlap = plus_product(overlap, conj(v), image);
    });
    return HERMITIAN ? block_sum(overlap, overlap_board) : T{};
  }

  // Finds w, and applies the update to the step's line, whose tail takes the place of u. Returns this thread's share of
  // the tail's squares.
  INLINE double update_line(Step step, const Handover<T>& in, T overlap, Real& diagonal) const {
    const T tau = step.number > 0 ? *in.tau : T{};
    const Real of_v = -abs2(tau) * real_part(overlap) / 2;
    const auto w_at = [&](int i) { return plus_product(vectors.v[i] * of_v, tau, vectors.u[i]); };
    const T w_of_line = HERMITIAN ? conj(w_at(step.line())) : T{};
    double squares = 0;
    for_each_index(a.length(), [&](int i) {
      const bool is_live = i >= step.first() && i < a.n;
      const T w = vectors.w[i] = is_live ? w_at(i) : T{};
      if (!is_live) return;
      const T entry = minus_product(in.next[i] - w, vectors.v[i], w_of_line);  // v is 1 on the line
      if (i < step.head()) {
        diagonal = real_part(entry);
      } else if (i == step.head()) {
        mailbox = entry;
      } else {
        vectors.u[i] = entry;
        squares = plus_abs2<double>(squares, real_part(entry));
        if (IS_COMPLEX<T>) squares = plus_abs2<double>(squares, imag_part(entry));
      }
    });
    return squares;
  }
};

}  // namespace ld::large_spectral
