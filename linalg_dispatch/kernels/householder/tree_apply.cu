// One level of a tree: each block multiplies its chunk of X by that chunk's Q, or with `config::ADJOINT` its adjoint.
// The reflectors stay in shared memory and the columns in registers. See tree.cuh.
#include "householder/tree.cuh"

// On the way up the tree, the first `call.SOURCE_ROWS` rows of a chunk are still in the user's tensor.
enum Slot { PACKED, TAU, X, SOURCE };

// Visits a lane's entries of column j: `visit(register, row of the chunk, entry)`. Its rows are evenly spaced in the
// head, and again below it, so an address costs one addition.
template <class Visit>
INLINE void down_a_column(const Team& team, const Chunk& chunk, const View& head, const View& tail, int j,
                          const Visit& visit) {
  const int in_head = chunk.call.HEAD;
  T* const below_head = tail.data + chunk.row(in_head + team.row) * tail.down + j * tail.across;
  T* entry = head.data + chunk.row(team.row) * head.down + j * head.across;
  const Offset tail_step = 32 / W * Offset{chunk.call.RUNS_APART} * tail.down;
#pragma unroll
  for (int r = 0; r < Reflectors::R; ++r) {
    entry = 32 * r == in_head ? below_head : entry;
    visit(r, team.row_at(r), entry);
    entry += 32 * r < in_head ? 32 * head.down : tail_step;
  }
}

// Which rows of a column are read. On the way down, X starts as the identity or as a head above zeros. Those entries are
// not stored and read back, but made by the first block to need them.
struct Stored {
  int first = 0, end, one = -1;

  INLINE Stored(const Chunk& chunk, int j) : end(chunk.height()) {
    const Call& call = chunk.call;
    if (config::ADJOINT) return;
    const bool is_fresh = j < call.FRESH_COLUMNS_END;  // no panel has reached it
    if (is_fresh) end = min(end, call.ROWS_FROM_ABOVE);
    if (call.MAKES_IDENTITY) first = W, one = is_fresh ? j - static_cast<int>(call.start) : -1;
  }
};

KERNEL tree_apply(const Call call) {
  wait_for_previous_kernel();
  const Team team{call};
  const Chunk chunk{call};
  const Reflectors reflectors{team};

  chunk.fetch(reflectors, chunk.view<PACKED>(), 0, M);
  if (team.rank < W) start_copy(&reflectors.tau[team.rank], chunk.factors<TAU>() + team.rank);
  finish_copies();
  Team::sync();

  const View result = chunk.view<X>(), source = chunk.view<SOURCE>();
  const View head = config::ADJOINT && call.SOURCE_ROWS > 0 ? source : result;
  const View tail = config::ADJOINT && call.SOURCE_ROWS == M ? source : result;
  const int end = call.FIRST_COLUMN + static_cast<int>(call.columns);
#pragma unroll 1
  for (int first = call.FIRST_COLUMN + blockIdx.y * W; first + team.column < end; first += gridDim.y * W) {
    __syncwarp();  // see for_each_chunk
    T x[Reflectors::R][Reflectors::C];
#pragma unroll
    for (int c = 0; c < Reflectors::C; ++c) {
      const int j = first + team.column_at(c);
      const Stored stored(chunk, j);
      down_a_column(team, chunk, head, tail, j, [&](int r, int i, const T* entry) {
        x[r][c] = i == stored.one ? T{1} : T{};
        if (i >= stored.first && i < (j < end ? stored.end : 0)) x[r][c] = *entry;
      });
    }
    if constexpr (config::ADJOINT) reflectors.apply_adjoint(x);
    else reflectors.apply<false>(x);
#pragma unroll
    for (int c = 0; c < Reflectors::C; ++c) {
      const int j = first + team.column_at(c), height = j < end ? chunk.height() : 0;
      down_a_column(team, chunk, result, result, j, [&](int r, int i, T* entry) {
        if (i < height) *entry = x[r][c];
      });
    }
  }
}
