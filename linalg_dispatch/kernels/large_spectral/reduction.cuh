// Householder's reduction of a square matrix in global memory: of a Hermitian one to a tridiagonal band, as LAPACK's
// hetd2, and of any other to a bidiagonal one, as gebd2. Golub and Van Loan, Matrix Computations, sections 8.3 and 5.4.
//
// A step finishes the update that the last reflector calls for, finds the next reflector, and sweeps the matrix with
// both. Only the sweep is shared among blocks. Each does the rest for itself, so they need meet only between steps.
// While the matrix is very large they also share adding up what the sweep leaves, and so meet twice a step.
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
  INLINE bool is_from_the_right() const { return !HERMITIAN && number % 2 == 1; }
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
//
// The tiles are written every `period` steps. Until then a step's v and w stay in shared memory, as an update owed.
template <class T, bool HERMITIAN>
struct Reduction {
  using Real = RealOf<T>;
  using Step = large_spectral::Step<HERMITIAN>;

  const Tiles<T, HERMITIAN> a;
  const int period;  // a power of two
  const int length = a.length();
  T *const u, *const updates;   // as in `Pass`
  double* const squares_board;  // in double precision, since a reflector is only as unitary as its squares are right
  T* const overlap_board;
  T& mailbox;  // for the head of the line

  // What a step adds to the results, beside the reflector.
  struct Found {
    Real diagonal;  // of a Hermitian matrix. Only the thread for which `has_line` holds has it.
    Real length;    // what the head becomes
    T tau;
  };

  // shapes.py mirrors its shared memory.
  INLINE Reduction(Tiles<T, HERMITIAN> a, int period, Arena& arena)
      : a(a), period(period), u(arena.take<T>(length)), updates(arena.take<T>(2 * period * length)),
        squares_board(arena.take<double>(32)), overlap_board(arena.take<T>(32)), mailbox(*arena.take<T>(1)) {}

  INLINE static bool has_line(Step step) { return threadIdx.x == step.line() % TILE; }
  INLINE T reflector_at(Step step, int i) const { return i >= step.head() ? u[i] : T{}; }

  // For a block that had no share in the step before.
  INLINE void catch_up(Step step) const {
#pragma unroll 1
    for (int k = 0; k < 2 * older_updates(step); ++k) {
      for_each_row(step, [&](int i) { updates[k * length + i] = a.owed_updates()[k * length + i]; });
    }
  }

  // Adds up this block's part of the shares that the step is handed, in the place of the first. A warp takes the rows
  // of one sector of memory, so that a lane has few shares and waits for them once.
  INLINE void sum_ahead(Step step, int share, int shares) const {
    constexpr int ROWS = 32 / sizeof(T), GROUPS = 32 / ROWS;
    const int first = step.line() / TILE, lane = threadIdx.x % 32, warp = warp_index() * shares + share;
    T* const all = a.handover(step.number % 2).shares;
#pragma unroll 1
    for (int top = first * TILE + warp * ROWS; top < length; top += blockDim.x / 32 * shares * ROWS) {
      const int i = top + lane % ROWS;
      T sum = sum_of_shares(all + i, first + lane / ROWS, GROUPS);
#pragma unroll
      for (int distance = ROWS; distance < 32; distance *= 2) sum = sum + shuffle_xor(sum, distance);
      if (lane < ROWS) all[first * length + i] = sum;
    }
  }

  // The step's reflector, from what the step before handed over. Ends with a barrier.
  INLINE Found find_reflector(Step step, bool is_summed) const {
    const Handover<T> in = a.handover(step.number % 2);
    const T last_tau = step.number > 0 ? *in.tau : T{}, overlap = add_up_shares(step, in, is_summed);
    Found found{};
    const double squares = block_sum(update_line(step, last_tau, overlap, found.diagonal), squares_board);

    // What is left of a matrix of equal entries shrinks by eps a step, and would stay among the subnormals. Its nearly
    // equal reflectors add up their rounding errors, so a tail is dropped where the kernels on the chip drop it.
    const T head = step.head() < a.n ? mailbox : T{};
    const bool has_tail = squares >= spectral::LEAST_SQUARES<Real>;
    const Real rounded = static_cast<Real>(squares), size = has_tail ? rounded * rough_inverse_root(rounded) : 0;
    const Real scale = normalizer(fmax(size, largest_part(head)));
    const householder::Reflector<T> reflector(head, size, scale, has_tail ? rounded * scale * scale : 0);
    for_each_row(step, [&](int i) {
      const bool is_head = i == step.head() && i < a.n, in_tail = has_tail && i > step.head() && i < a.n;
      u[i] = in_tail ? u[i] * scale * reflector.to_unit_head : from_real<T>(is_head);
    });
    found.length = real_part(reflector.diagonal), found.tau = reflector.tau;
    __syncthreads();
    return found;
  }

  // This block has number `share` of the step's `shares`. All must be through before the next step starts in any.
  INLINE void sweep_with(Step step, T tau, int share, int shares) const {
    if (step.head() >= a.n) return;
    const int owed = older_updates(step) + 1;
    const bool is_odd = step.number % 2;
    const Pass<T> pass{u, step.head(), updates, owed, length, owed == period, is_odd, a.handover(!is_odd)};
    if (share == 0) hand_over(step, tau, pass.out, shares > 1 && !pass.writes);

    // Neighbouring tiles go to different blocks, so the last few still spread over all of them.
    const int warp = warp_index() * shares + share, warps = blockDim.x / 32 * shares;
    if constexpr (HERMITIAN) sweep<Side::BOTH>(a, pass, warp, warps);
    else if (step.is_from_the_left()) sweep<Side::LEFT>(a, pass, warp, warps);
    else sweep<Side::RIGHT>(a, pass, warp, warps);
  }

 private:
  INLINE int older_updates(Step step) const { return step.number & (period - 1); }

  // The step's update is w v^H, or before a reflection from the right alone v w^H.
  INLINE T* v_of(Step step) const { return updates + (2 * older_updates(step) + !step.is_from_the_right()) * length; }
  INLINE T* w_of(Step step) const { return updates + (2 * older_updates(step) + step.is_from_the_right()) * length; }

  // The rows of the tiles that are left. A thread has the same ones throughout a step, so it needs no barrier for them.
  template <class Visit>
  INLINE void for_each_row(Step step, const Visit& visit) const {
    const int first = step.line() / TILE * TILE;
    for_each_index(length - first, [&](int i) { visit(first + i); });
  }

  // Of one row: every `stride`-th from `first` on.
  INLINE T sum_of_shares(const T* row, int first, int stride) const {
    constexpr int IN_FLIGHT = 64 / sizeof(T);
    T sum{};
#pragma unroll 1
    for (int line = first; line < a.across(); line += IN_FLIGHT * stride) {
      T shares[IN_FLIGHT];
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; ++k) {
        shares[k] = line + k * stride < a.across() ? row[(line + k * stride) * length] : T{};
      }
#pragma unroll
      for (const T& share : shares) sum = sum + share;
    }
    return sum;
  }

  // Fetches the last reflector v. Leaves the matrix times v in the place of u, and the step's line in that of w. Copies
  // go straight to shared memory, so that a thread does not wait for its rows in turn. Returns v^H A v, if HERMITIAN.
  INLINE T add_up_shares(Step step, const Handover<T>& in, bool is_summed) const {
    const int first = step.line() / TILE;
    T* const v = v_of(step);
    for_each_row(step, [&](int i) {
      const bool is_live = i >= step.line() && i < a.n, has_last = is_live && step.number > 0;
      start_copy(v + i, in.reflector + i, has_last), start_copy(w_of(step) + i, in.next + i, is_live);
      if (is_summed) start_copy(u + i, in.shares + first * length + i, has_last);
      else u[i] = has_last ? sum_of_shares(in.shares + i, first, 1) : T{};
    });
    finish_copies();
    T overlap{};
    if (HERMITIAN) for_each_row(step, [&](int i) { overlap = plus_product(overlap, conj(v[i]), u[i]); });
    return HERMITIAN ? block_sum(overlap, overlap_board) : T{};
  }

  // Finds w, and applies the update to the step's line, whose tail takes the place of u. Returns this thread's share of
  // the tail's squares.
  INLINE double update_line(Step step, T tau, T overlap, Real& diagonal) const {
    const T* const v = v_of(step);
    const Real of_v = -abs2(tau) * real_part(overlap) / 2;
    const auto w_at = [&](int i) { return plus_product(v[i] * of_v, tau, u[i]); };
    const T w_of_line = HERMITIAN ? conj(w_at(step.line())) : T{};
    double squares = 0;
    for_each_row(step, [&](int i) {
      const bool is_live = i >= step.first() && i < a.n;
      const T in_line = w_of(step)[i], w = w_of(step)[i] = is_live ? w_at(i) : T{};
      if (!is_live) return;
      const T entry = minus_product(in_line - w, v[i], w_of_line);  // v is 1 on the line
      if (i < step.head()) {
        diagonal = real_part(entry);
      } else if (i == step.head()) {
        mailbox = entry;
      } else {
        u[i] = entry;
        squares = plus_abs2<double>(squares, real_part(entry));
        if (IS_COMPLEX<T>) squares = plus_abs2<double>(squares, imag_part(entry));
      }
    });
    return squares;
  }

  // The step's own update is kept `for_others` to catch up from.
  INLINE void hand_over(Step step, T tau, const Handover<T>& out, bool for_others) const {
    const int x = 2 * older_updates(step) * length, y = x + length;
    if (threadIdx.x == 0) *out.tau = tau;
    for_each_row(step, [&](int i) {
      out.reflector[i] = u[i];
      if (for_others) a.owed_updates()[x + i] = updates[x + i], a.owed_updates()[y + i] = updates[y + i];
    });
  }
};

}  // namespace ld::large_spectral
