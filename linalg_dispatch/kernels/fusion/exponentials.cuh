// The matrix exponential and its derivative, for generated kernels: see calling.cuh.
#pragma once
#include "exponential/exponential.cuh"
#include "fusion/calling.cuh"

namespace ld::fusion {

// The exponential's team is a square, and passes block barriers. A generated kernel with teams has blocks of one warp,
// and there the scratch is that of the whole warp. A team that holds two squares does the work twice.
template <class E, int N, class Team, int BYTES, class Reader, class Writer>
INLINE void exponentiate(const Team&, Scratch<BYTES> scratch, const Reader& a, const Writer& write) {
  const auto run = [&](const auto& square, bool writes) {
    const auto x = exponential::exponentiate(square, a, N);
    x.for_each([&](int r, int c) {
      if (writes && square.row_at(r) < N && square.column_at(c) < N) write(square.row_at(r), square.column_at(c), x[r][c]);
    });
  };
  if constexpr (N == 1) {
    if (threadIdx.x % Team::SIZE == 0) write(0, 0, exponential::exp_of(a(0, 0)));
  } else if constexpr (Team::SIZE == 1) {
    run(exponential::Alone<E, N>{}, true);
  } else {
    constexpr int SIDE = Team::SIZE == 32 ? 5 : Team::SIZE == 16 ? 4 : 2, EDGE = ceil_div(N, SIDE);
    using Own = exponential::Scratch<E, EDGE>;
    static_assert(Team::SIZE * sizeof(Own) <= BYTES, "primitives.py allows too little");
    Own* const memory = reinterpret_cast<Own*>(scratch.memory - threadIdx.x / Team::SIZE * BYTES);
    run(exponential::Grid<E, EDGE>(SIDE, memory), threadIdx.x % Team::SIZE < SIDE * SIDE);
  }
}

template <class T, int M, int N, int, class Team, int BYTES, class A, class Writer>
INLINE void matrix_exp(const Team& team, Scratch<BYTES> scratch, const A& a, const Writer& write) {
  exponentiate<T, N>(team, scratch, a, write);
}

// The Frechet derivative at A in the direction E.
template <class T, int M, int N, int, class Team, int BYTES, class A, class E, class Writer>
INLINE void matrix_exp_frechet(const Team& team, Scratch<BYTES> scratch, const A& a, const E& e, const Writer& write) {
  using Dual = exponential::Dual<T>;
  exponentiate<Dual, N>(
      team, scratch, [&](int i, int j) { return Dual{a(i, j), e(i, j)}; },
      [&](int i, int j, Dual x) { write(i, j, x.tangent); });
}

}  // namespace ld::fusion
