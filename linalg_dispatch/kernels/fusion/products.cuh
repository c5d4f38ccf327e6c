// Products and triangular solves, for generated kernels: see calling.cuh.
#pragma once
#include "fusion/calling.cuh"
#include "product/product.cuh"
#include "substitution/substitution.cuh"

namespace ld::fusion {

// A B, for an M x N matrix and an N x K one.
template <class T, int M, int N, int K, class Team, int BYTES, class A, class B, class Writer>
INLINE void multiply(const Team& team, Scratch<BYTES>, const A& a, const B& b, const Writer& write) {
  if constexpr (Team::SIZE == 1) {
    share<M, K>(team, [&](int i, int j) {
      T sum{};
#pragma unroll
      for (int k = 0; k < N; ++k) sum = plus_product(sum, a(i, k), b(k, j));
      write(i, j, sum);
    });
  } else {
    RegisterTile<T, M, K, Team> sum{};
    product::add<N>(team, a, b, sum);
    write_out(team, sum, write);
  }
}

// The X of A X = B, where one triangle of A counts, and B has K columns.
template <class T, int M, int N, int K, bool UPPER, bool UNIT, class Team, int BYTES, class A, class B, class Writer>
INLINE void substitute(const Team& team, Scratch<BYTES>, const A& a, const B& b, const Writer& write) {
  RegisterTile<T, N, K, Team> x;
  x.read(team, b);
  substitution::substitute<N, !UPPER, UNIT>(team, a, x);
  write_out(team, x, write);
}

}  // namespace ld::fusion
