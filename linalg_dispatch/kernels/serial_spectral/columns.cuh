// Householder's reduction to a band in registers, where only the values are wanted. A few lanes share a matrix.
//
// Registers take constant indices only, but code unrolled over all steps would be slow to compile and overflow the
// instruction cache. So each step moves the rows up by one as it updates them, which costs nothing, and the row to
// clear is always the first. Steps then share their code until each lane has finished a column.
#pragma once
#include "serial_spectral/sheet.cuh"

namespace ld::serial_spectral {

// A matrix of up to N a side, with zeros around it. Lane t of the TEAM has its columns t, t + TEAM and so on.
template <class T, int N, int TEAM>
struct Columns {
  using Real = RealOf<T>;
  static constexpr int OWN = N / TEAM;

  // Shared memory for one team.
  struct Scratch {
    Mailbox<T, N> u, w;
  };

  Scratch& scratch;
  const Line<Real> d, e;  // out: the band, as in hermitian.cuh and singular.cuh
  T a[OWN][N];            // in the range of spectral/range.cuh
  const int lane = threadIdx.x % TEAM;

  // For the whole warp. A Hermitian matrix has both triangles, and any other at least as many rows as columns.
  template <bool HERMITIAN>
  INLINE void reduce(int rows, int columns) {
    int k = 0;
    unrolled<OWN>([&](auto finished) {
      constexpr int LIVE = OWN - decltype(finished)::value;
      if (rows <= (LIVE - 1) * TEAM) return;
#pragma unroll 1
      for (int owner = 0; owner < TEAM && k < columns; ++owner, ++k) {
        if constexpr (HERMITIAN) Step<LIVE>{*this, owner, k}.reflect_both_sides();
        else Step<LIVE>{*this, owner, k}.reflect_each_side();
        __syncwarp();
      }
      for_each<LIVE - 1>([&](int c) { for_each<(LIVE - 1) * TEAM>([&](int i) { a[c][i] = a[c + 1][i]; }); });
    });
  }

 private:
  template <int COUNT, class Visit>
  INLINE static void for_each(const Visit& visit) {
#pragma unroll
    for (int i = 0; i < COUNT; ++i) visit(i);
  }

  template <class E>
  INLINE static E over_team(E x) { return over_lanes(x, TEAM, [](E a, E b) { return a + b; }); }

  // Step k, in which each lane has LIVE columns left. Column k is the first of lane `owner`.
  template <int LIVE>
  struct Step {
    static constexpr int ROWS = LIVE * TEAM;

    Columns& all;
    const int owner, k;
    T (&a)[OWN][N] = all.a;

    // As the rank-two update A - u w^H - w u^H.
    INLINE void reflect_both_sides() const {
      if (all.lane == owner) all.d[k] = real_part(a[0][0]);
      T u[LIVE], w[LIVE] = {}, whole_u[N], whole_w[N];
      for_each<LIVE>([&](int c) { u[c] = conj(a[c][0]); });
      const T tau = clear_row(u);

      gather(u, all.scratch.u, whole_u);
      for_each<ROWS - 1>([&](int i) {
        for_each<LIVE>([&](int c) { w[c] = plus_product(w[c], conj(a[c][i + 1]), whole_u[i]); });
      });
      T overlap{};
      for_each<LIVE>([&](int c) { overlap = plus_product(overlap, conj(u[c]), w[c]); });
      const Real of_u = -abs2(tau) * over_team(real_part(overlap)) / 2;
      for_each<LIVE>([&](int c) { w[c] = past(c) > 0 ? plus_product(u[c] * of_u, tau, w[c]) : T{}; });

      gather(w, all.scratch.w, whole_w);
      all.scratch.u.template get<0, ROWS>(whole_u);  // again, so that it takes no registers in between
      move_up([&](int c, int i) {
        return minus_product(minus_product(a[c][i + 1], whole_u[i], conj(w[c])), whole_w[i], conj(u[c]));
      });
    }

    // Clears column k from the left, and then row k from the right.
    INLINE void reflect_each_side() const {
      T x[N], v[LIVE], factors[LIVE] = {};
      if (all.lane == owner) all.scratch.u.template put<0, ROWS>(a[0]);
      __syncwarp();
      all.scratch.u.template get<0, ROWS>(x);
      Real squares = 0;
      for_each<ROWS - 1>([&](int i) {
        squares = plus_abs2(squares, x[i + 1]);
        for_each<LIVE>([&](int c) { factors[c] = plus_product(factors[c], conj(x[i + 1]), a[c][i + 1]); });
      });
      const Reflector<T> left(x[0], squares);
      if (all.lane == owner) all.d[k] = left.length;
      for_each<LIVE>([&](int c) {
        const T factor = -conj(left.tau) * left.image(a[c][0], factors[c]);
        v[c] = conj(plus_product(a[c][0], factor, left.head)), factors[c] = factor * left.scale;
      });
      move_up([&](int c, int i) { return plus_product(a[c][i + 1], x[i + 1], factors[c]); });

      const T tau = clear_row(v);
      for_each<LIVE>([&](int c) { factors[c] = tau * conj(v[c]); });
      for_each<ROWS - 1>([&](int i) {
        T image = a[0][i] * v[0];
        for_each<LIVE - 1>([&](int c) { image = plus_product(image, a[c + 1][i], v[c + 1]); });
        image = over_team(image);
        for_each<LIVE>([&](int c) { a[c][i] = minus_product(a[c][i], image, factors[c]); });
      });
    }

    // How far one of the lane's columns lies past column k.
    INLINE int past(int c) const { return c * TEAM + all.lane - owner; }

    // Takes the lane's part of row k's conjugate to its part of the reflector that clears the row. Returns its tau.
    INLINE T clear_row(T (&x)[LIVE]) const {
      Real squares = 0;
      for_each<LIVE>([&](int c) { squares = past(c) > 1 ? plus_abs2(squares, x[c]) : squares; });
      const T offered = owner + 1 < TEAM ? x[0] : LIVE > 1 ? x[LIVE > 1] : T{};
      const Reflector<T> reflector(TEAM > 1 ? shuffle(offered, (owner + 1) % TEAM, TEAM) : offered, over_team(squares));
      for_each<LIVE>([&](int c) { x[c] = past(c) > 1 ? x[c] * reflector.scale : past(c) == 1 ? reflector.head : T{}; });
      if (all.lane == owner) all.e[k] = reflector.length;
      return reflector.tau;
    }

    // Every lane gets the whole of a vector, from row k + 1 on. The zeros of the columns that are finished pad its end.
    INLINE void gather(const T (&own)[LIVE], Mailbox<T, N>& mailbox, T (&whole)[N]) const {
      for_each<LIVE>([&](int c) { mailbox[past(c) - 1 + (c == 0 && past(c) < 1 ? ROWS : 0)] = own[c]; });
      __syncwarp();
      mailbox.template get<0, ROWS>(whole);
    }

    // Row i becomes `updated(c, i)`, which is to read row i + 1.
    template <class Updated>
    INLINE void move_up(const Updated& updated) const {
      for_each<ROWS>([&](int i) {
        for_each<LIVE>([&](int c) { a[c][i] = i < ROWS - 1 ? updated(c, smaller(i, N - 2)) : T{}; });
      });
    }
  };
};

}  // namespace ld::serial_spectral
