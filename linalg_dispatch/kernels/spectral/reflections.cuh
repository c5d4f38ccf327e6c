// Householder reflections on the columns of a slab. Worker j has column j.
//
// These kernels are bound by the number of instructions, so a reflector's vector is never written out. It is the column
// that it clears, as that lies: the head is moved out, with zeros in and above its place, and the tail stays. Each
// worker sums the tail's squares on the way through its own product with it, and finds the reflector for itself.
#pragma once
#include "spectral/crew.cuh"
#include "spectral/range.cuh"

INLINE Packet<T> plus_multiple(Packet<T> sum, Packet<T> x, T factor) {
#pragma unroll
  for (int k = 0; k < PACKET; ++k) sum.values[k] = plus_product(sum.values[k], x.values[k], factor);
  return sum;
}

// Column j gains a multiple of x, from the packet with row `first` on. Loops here are short, and unrolling them further
// costs more in set-up than it saves.
INLINE void add_multiple(Slab a, int j, int first, const Packet<T>* __restrict__ x, T factor) {
  Packet<T>* __restrict__ const column = a.column(j);
#pragma unroll 2
  for (int p = packet_of(first); p < a.packets; ++p) column[p] = plus_multiple(column[p], x[p], factor);
}

struct Products {
  T overlap;     // x^H y
  Real squares;  // x^H x
};

// From the packet with row `first` on. Each place in a packet has its own sums, to shorten the chains.
INLINE Products products(const Packet<T>* x, const Packet<T>* y, int first, int packets) {
  Products sums[PACKET] = {};
#pragma unroll 2
  for (int p = packet_of(first); p < packets; ++p) {
    const Packet<T> left = x[p], right = y[p];
#pragma unroll
    for (int k = 0; k < PACKET; ++k) {
      sums[k] = {plus_product(sums[k].overlap, conj(left.values[k]), right.values[k]),
                 plus_abs2(sums[k].squares, left.values[k])};
    }
  }
#pragma unroll
  for (int k = 1; k < PACKET; ++k) sums[0] = {sums[0].overlap + sums[k].overlap, sums[0].squares + sums[k].squares};
  return sums[0];
}

// What a reflector does to a column that is zero in the head's row, for each unit of its overlap with the tail.
struct Action {
  T on_head, on_tail;
};

// A reflector's own column is the first of its matrix, once it has this head and is multiplied by `to_unit`.
struct FirstColumn {
  T head = from_real<T>(LARGEST);
  Real to_unit = 1 / LARGEST;
};

// I - tau u u^H, with LAPACK's signs. The vector u has `head` above the tail times `scale`, a power of two.
struct Reflector {
  Real length;  // what the column's head becomes
  Real scale;
  T head, tau;
  FirstColumn first;

  INLINE Reflector() {}

  INLINE Reflector(T given, Real squares) {
    const bool has_tail = squares >= LEAST_SQUARES, is_clear = !has_tail && imag_part(given) == 0;
    const Real to_one = normalizer(fmax(has_tail ? squares * rough_inverse_root(squares) : 0, largest_part(given)));
    scale = has_tail ? to_one : 0;
    const T alpha = given * to_one;
    const Real all_squares = plus_abs2(squares * scale * scale, alpha), inverse = inverse_root(all_squares);
    const Real rough = all_squares * inverse, sign = -copysign(Real{1}, real_part(alpha));
    const Real beta = sign * fma(fma(-rough, rough, all_squares), inverse / 2, rough);
    length = is_clear ? real_part(given) : beta * inverse_of_power_of_two(to_one);
    head = is_clear ? T{} : alpha - from_real<T>(beta);
    tau = is_clear ? T{} : reciprocal(plus_product(from_real<T>(all_squares), conj(alpha), from_real<T>(-beta)));
    if (has_tail) first = {given, sign * inverse * scale};
    else if (!is_clear) first.head = alpha * (sign * inverse * LARGEST);
  }

  // u^H times a column, given its entry in the head's row and its overlap with the tail.
  INLINE T image(T entry, T overlap) const { return plus_product(overlap * scale, conj(head), entry); }

  INLINE Action action() const { return {-tau * head * scale, -tau * scale * scale}; }
};

// Moves the head of a worker's own column out, for the team to read after a barrier.
INLINE void hand_over(T& entry, T& mailbox) { mailbox = entry, entry = T{}; }

INLINE void clear_column(Slab a, int j) {
#pragma unroll 1
  for (int p = 0; p < a.packets; ++p) a.column(j)[p] = {};
}

INLINE void scale_column(Slab a, int j, Real factor) {
#pragma unroll 1
  for (int p = 0; p < a.packets; ++p) {
    Packet<T> packet = a.column(j)[p];
#pragma unroll
    for (T& value : packet.values) value = value * factor;
    a.column(j)[p] = packet;
  }
}

// The first `columns` columns of a product of reflectors, which take the place of their tails. Reflector k has its head
// in row k and its tail in column k, and those before `first` are the identity.
struct ReflectorProduct {
  Slab q;
  const Action* actions;
  FirstColumn own;  // of the worker's reflector
  int first, columns;

  INLINE void start(const Crew& crew, int n) const {
    crew.share(0, columns, [&](int j) {
      if (j >= n) clear_column(q, j);
      q(j, j) = j < n ? own.head : T{1};
    });
  }

  // Going backward, a reflector changes only the columns after its own.
  INLINE void reflect(const Crew& crew, int k) const {
    if (k < first) return;
#pragma unroll 1
    for (int j = crew.lane > k ? crew.lane : crew.lane + crew.call.TEAM; j < columns; j += crew.call.TEAM) {
      const T overlap = products(q.column(k), q.column(j), k + 1, q.packets).overlap;
      const Action action = actions[k];
      add_multiple(q, j, k + 1, q.column(k), action.on_tail * overlap);
      q(k, j) = action.on_head * overlap;
    }
  }
};

// For n reflectors on each side, which share the barriers. The columns get their unit length last. Ends with a barrier.
template <class... Sides>
INLINE void multiply_out(const Crew& crew, int n, const Sides&... sides) {
  (sides.start(crew, n), ...);
#pragma unroll 1
  for (int k = n - 1; k >= 0; --k) {
    __syncthreads();
    (sides.reflect(crew, k), ...);
  }
  __syncthreads();
  if (crew.lane < n) (scale_column(sides.q, crew.lane, sides.own.to_unit), ...);
  __syncthreads();
}
