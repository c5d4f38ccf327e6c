// A thread's own matrices in shared memory, and Householder reflections on them.
//
// With a thread for each matrix no lane idles, and nothing waits at a barrier. Registers would hold a matrix only if
// every index were a constant, which the iterations cannot offer. So the lanes' matrices are interleaved in shared
// memory, entry by entry, and only the line that is being reflected is in registers.
#pragma once
#include "spectral/band.cuh"
#include "spectral/reflections.cuh"

namespace ld::serial_spectral {

using namespace spectral;

// Between one entry of a thread and its next. Being odd, it spreads over the banks both one entry of all the lanes, as
// the algorithms read them, and all entries of one lane, as a warp loads and stores them.
constexpr int PITCH = 33;

template <class E>
struct Line {
  E* data;
  int step = PITCH;

  INLINE E& operator[](int i) const { return data[i * step]; }
};

// N x N, with zeros around a smaller matrix. Loops along a line are unrolled over all N, which leaves constant offsets.
template <class T, int N>
struct Sheet {
  T* data;

  INLINE T& operator()(int i, int j) const { return column(j)[i]; }
  INLINE Line<T> column(int j) const { return {data + j * (N * PITCH)}; }
  INLINE Line<T> row(int i) const { return {data + i * PITCH, N * PITCH}; }
};

// The reflectors' taus are needed again in reverse order. Moving all of them at each turn keeps the indices constant,
// so they stay in registers, and leave shared memory to further warps.
template <class T, int N>
struct Stack {
  T entries[N] = {};

  INLINE void push(T entry) {
#pragma unroll
    for (int i = N - 1; i > 0; --i) entries[i] = entries[i - 1];
    entries[0] = entry;
  }

  INLINE T pop() {
    const T top = entries[0];
#pragma unroll
    for (int i = 1; i < N; ++i) entries[i - 1] = entries[i];
    return top;
  }
};

// Real rotations of neighbouring columns, from `first` on. The column that two rotations share stays in registers,
// which halves the traffic with shared memory. Unless WANTED, it does nothing.
template <class T, int N, bool WANTED = true>
struct Chase {
  using Real = RealOf<T>;
  static constexpr int ROWS = WANTED ? N : 0;

  const Sheet<T, N> q;
  T held[N];

  INLINE Chase(Sheet<T, N> q, int first) : q(q) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) held[i] = q(i, first);
  }

  // Of columns j and j + 1.
  INLINE void rotate(int j, Rotation<Real> turn) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      const T x = held[i], y = q(i, j + 1);
      q(i, j) = combined(x, turn.c, y, turn.s), held[i] = combined(y, turn.c, x, -turn.s);
    }
  }

  INLINE void end_at(int last) const {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) q(i, last) = held[i];
  }

 private:
  INLINE static Real combined(Real x, Real a, Real y, Real b) { return fma(x, a, y * b); }
  INLINE static Complex<Real> combined(Complex<Real> x, Real a, Complex<Real> y, Real b) {
    return {combined(x.re, a, y.re, b), combined(x.im, a, y.im, b)};
  }
};

// Calls `step(k, from)` for each k from `first` up to `end`, or DOWNWARD. `from` is a constant a little below k: steps
// that share it share their code, which keeps the kernel quick to compile and within the instruction cache.
template <int N, bool DOWNWARD = false, class Step>
INLINE void for_each_step(int first, int end, const Step& step) {
  constexpr int RUN = 4;
  unrolled<N / RUN>([&](auto run) {
    constexpr int FROM = DOWNWARD ? N - RUN - decltype(run)::value * RUN : decltype(run)::value * RUN;
    const int low = max(first, FROM), count = min(end, FROM + RUN) - low;
#pragma unroll 1
    for (int k = 0; k < count; ++k) step(low + (DOWNWARD ? count - 1 - k : k), Index<FROM>{});
  });
}

// I - tau u u^H, on the entries from FROM on. With CONJUGATED, a line stands for its conjugate, as a row does.
template <class T, int N, int FROM, bool CONJUGATED = false>
struct Mirror {
  T u[N], tau;

  // The one whose adjoint clears the line after `head`, and leaves `length` there.
  INLINE Mirror(Line<T> line, int head, RealOf<T>& length) {
    RealOf<T> squares = 0;
    for_each([&](int i) { u[i] = i > head ? meant(line[i]) : T{}, squares = plus_abs2(squares, u[i]); });
    const Reflector<T> reflector(meant(line[head]), squares);
    for_each([&](int i) { u[i] = i == head ? reflector.head : u[i] * reflector.scale; });
    tau = reflector.tau, length = reflector.length;
  }

  // One that was kept.
  INLINE Mirror(T tau, Line<T> kept) : tau(tau) { fetch(kept, u); }

  INLINE void keep_in(Line<T> line) const { for_each([&](int i) { line[i] = u[i]; }); }

  // u^H x. Two sums halve the chain, since few warps share a multiprocessor.
  INLINE T overlap(const T (&x)[N]) const {
    T sums[2] = {};
    for_each([&](int i) { sums[i % 2] = plus_product(sums[i % 2], conj(u[i]), x[i]); });
    return sums[0] + sums[1];
  }

  // The line becomes (I - weight u u^H) times itself.
  INLINE void reflect(Line<T> line, T weight) const {
    T x[N];
    fetch(line, x);
    const T factor = -weight * overlap(x);
    for_each([&](int i) { line[i] = meant(plus_product(x[i], u[i], factor)); });
  }

  INLINE static void fetch(Line<T> line, T (&x)[N]) { for_each([&](int i) { x[i] = meant(line[i]); }); }

  template <class Visit>
  INLINE static void for_each(const Visit& visit) {
#pragma unroll
    for (int i = FROM; i < N; ++i) visit(i);
  }

 private:
  INLINE static T meant(T x) { return CONJUGATED ? conj(x) : x; }
};

// The first `columns` columns of a product of reflectors, in their place, as LAPACK's ung2r. Reflector k is kept in
// column k, and has its head in row k + `shift`. There are `count` of them.
template <class T, int N>
INLINE void multiply_out(Sheet<T, N> q, Stack<T, N>& taus, int shift, int count, int columns) {
  const auto clear = [&](int j, int rows) {
#pragma unroll 1
    for (int i = 0; i < rows; ++i) q(i, j) = from_real<T>(i == j);
  };
#pragma unroll 1
  for (int j = count + shift; j < columns; ++j) clear(j, N);
  for_each_step<N, true>(shift, count + shift, [&](int head, auto from) {
    const Mirror<T, N, decltype(from)::value> mirror(taus.pop(), q.column(head - shift));
#pragma unroll 1
    for (int j = head + 1; j < columns; ++j) mirror.reflect(q.column(j), mirror.tau);
    const T factor = -mirror.tau * conj(q(head, head - shift));
    mirror.for_each([&](int i) { q(i, head) = plus_product(from_real<T>(i == head), mirror.u[i], factor); });
    clear(head, decltype(from)::value);
  });
  if (shift) clear(0, N);
}

}  // namespace ld::serial_spectral
