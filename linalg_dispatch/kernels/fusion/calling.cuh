// How a generated kernel calls the library's algorithms.
//
// Each function in this folder takes its dtype and sizes as template arguments, then a team and its scratch, a reader
// for each operand and a writer, `write(i, j, entry)`, for each result. A vector is a column, and a number is 1 x 1.
// A barrier must come before the call and after it. primitives.py has the record of each.
//
// A team of one thread keeps all in registers. So every index that it uses must be a constant once loops are unrolled.
#pragma once
#include "include/algorithm.cuh"

namespace ld::fusion {

template <int BYTES>
struct Scratch {
  unsigned char* memory;  // shared, and the team's own
};

// Calls the body with a Memory: in the scratch, or for a team of one in registers.
template <class Memory, class Team, int BYTES, class Body>
INLINE void with_memory(const Team&, Scratch<BYTES> scratch, const Body& body) {
  if constexpr (Team::SIZE == 1) {
    Memory own;
    body(own);
  } else {
    static_assert(sizeof(Memory) <= BYTES, "primitives.py allows too little");
    body(*reinterpret_cast<Memory*>(scratch.memory));
  }
}

// The team shares out the entries of an M x N matrix.
template <int M, int N, class Team, class Visit>
INLINE void share(const Team& team, const Visit& visit) {
  constexpr int ROUNDS = ceil_div(M * N, Team::SIZE), UNROLL = Team::SIZE == 1 ? larger(ROUNDS, 1) : 2;
#pragma unroll UNROLL
  for (int round = 0; round < ROUNDS; ++round) {
    if (const int at = round * Team::SIZE + team.rank; at < M * N) visit(at / N, at % N);
  }
}

template <int M, int N, class Team, class Reader, class Writer>
INLINE void copy(const Team& team, const Reader& from, const Writer& write) {
  share<M, N>(team, [&](int i, int j) { write(i, j, from(i, j)); });
}

template <class T, int M, int N, class Team, class Writer>
INLINE void write_out(const Team& team, const RegisterTile<T, M, N, Team>& tile, const Writer& write) {
#pragma unroll
  for (int r = 0; r < tile.R; ++r) {
#pragma unroll
    for (int c = 0; c < tile.C; ++c) {
      if (tile.has(team, r, c)) write(team.row_at(r), team.column_at(c), tile[r][c]);
    }
  }
}

// `value(index)`, for an index below COUNT that comes at run time. Registers have no addresses, so one thread selects.
template <int COUNT, class Team, class Value>
INLINE auto pick(const Team&, int index, const Value& value) {
  auto picked = value(Team::SIZE == 1 ? 0 : index);
#pragma unroll
  for (int k = 1; k < (Team::SIZE == 1 ? COUNT : 0); ++k) {
    const auto other = value(k);
    picked = k == index ? other : picked;
  }
  return picked;
}

}  // namespace ld::fusion
