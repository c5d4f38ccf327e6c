// QR in LAPACK's packed form, for generated kernels: see calling.cuh.
#pragma once
#include "fusion/calling.cuh"
#include "householder/least_squares.cuh"

namespace ld::fusion {

template <class T, int M, int N>
struct Packed {
  T tile[SharedTile<T, M, N>::ELEMENTS];
  householder::Scratch<T, M, N> own;
};

// As LAPACK's geqrf: R with the reflectors below it, and their tau. The `info` is that of least squares with this R.
template <class T, int M, int N, int, class Team, int BYTES, class A, class Writer, class Tau, class Info>
INLINE void factor_qr(const Team& team, Scratch<BYTES> scratch, const A& a, const Writer& write, const Tau& write_tau,
                      const Info& write_info) {
  with_memory<Packed<T, M, N>>(team, scratch, [&](auto& memory) {
    RegisterTile<T, M, N, Team> entries;
    entries.read(team, a);
    const SharedTile<T, M, N> packed{memory.tile};
    householder::factor(team, entries, packed, memory.own);
    copy<M, N>(team, packed, write);
    copy<smaller(M, N), 1>(team, [&](int k, int) { return memory.own.tau[k]; }, write_tau);
    int info = 0;
    if constexpr (M >= N) info = householder::judge_rank(team, packed);
    if (team.rank == 0) write_info(0, 0, info);
  });
}

// As LAPACK's ormqr: Q C or Q^H C, for the Q of N reflectors of length M, and K columns.
template <class T, int M, int N, int K, bool ADJOINT, class Team, int BYTES, class A, class Tau, class C, class Writer>
INLINE void reflect(const Team& team, Scratch<BYTES> scratch, const A& a, const Tau& tau, const C& c,
                    const Writer& write) {
  with_memory<Packed<T, M, N>>(team, scratch, [&](auto& memory) {
    const SharedTile<T, M, N> packed{memory.tile};
    share<M, N>(team, [&](int i, int j) { packed(i, j) = a(i, j); });
    share<N, 1>(team, [&](int k, int) { memory.own.tau[k] = tau(k, 0); });
    Team::sync();
    RegisterTile<T, M, K, Team> x;
    x.read(team, c);
    if constexpr (ADJOINT) householder::apply_adjoint(team, packed, memory.own, x);
    else householder::apply(team, packed, memory.own, x);
    write_out(team, x, write);
  });
}

}  // namespace ld::fusion
