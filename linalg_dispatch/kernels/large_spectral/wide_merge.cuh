// A merge of divide and conquer whose vectors are in global memory. The equations are those of spectral/conquer.cuh.
//
// Unlike spectral/merge.cuh it stores the merge's eigenvectors, for a matrix product to apply. Each phase is a function
// of one column that needs all columns to be through the phase before. So any number of threads, in any number of
// blocks, can share a merge. All that a phase leaves lies in global memory, where the L1 cache serves it as broadcasts.
#pragma once
#include "spectral/merge.cuh"

namespace ld::large_spectral {

using namespace spectral;

// What is known of a column.
template <class Real>
struct alignas(16) Member {
  Real at, entry;
  int rank;    // of its pole, and so of its root; or -1 if it deflates
  int count;   // of the pair's poles
  int origin;  // of its root
};

// For the pairs of a level, with an entry of each array for each column. shapes.py mirrors its size.
template <class Real>
struct WideRoom {
  Pole<Real>* poles;
  Member<Real>* members;
  Real *keys, *offsets;

  // The part for the pair that starts at column `low`.
  INLINE WideRoom(Arena arena, int columns, int low)
      : poles(arena.take<Pole<Real>>(columns) + low), members(arena.take<Member<Real>>(columns) + low),
        keys(arena.take<Real>(columns) + low), offsets(arena.take<Real>(columns) + low) {}
};

enum Phase { ENTER, SORT, SOLVE, WEIGH, WRITE_VECTORS };

// Two neighbouring pieces of `half` columns each. Columns count from the first piece's first.
template <class Real, bool SINGULAR>
struct WideMerge {
  using Equation = Secular<Real, SINGULAR>;

  const WideRoom<Real> room;
  const int half;
  const bool is_last;                    // pair of the band, which has no null vector
  const BandRow<Real> between;           // the first piece's last row
  const Real *const bottom, *const top;  // the last row of the first piece's V, and the first row of the second's
  Real* const values;                    // in: the pieces'. out: the pair's, in no order.

  const MergeScale<Real> scale{SINGULAR ? fmax(fabs(between.diagonal), fabs(between.beside)) : between.beside};
  const BandRow<Real> row{scale.up(between.diagonal), scale.up(between.beside)};

  // Whether the column deflates, and if not, its pole and its entry in the vector of rank one.
  INLINE void enter(int j) const {
    const Real value = values[j], end = j < half ? bottom[j] : top[j - half], at = scale.up(value);
    Real entry = j >= half && between.beside < 0 ? -end : end;
    bool counts = scale.counts(between.beside * entry, value);
    if constexpr (SINGULAR) {
      // The pole at zero must take part, and go first. If need be its entry is raised, and its root lowered in return.
      const Real met = null_turn().met, in_row = (j < half ? row.diagonal : row.beside) * end;
      entry = is_at_zero(j) ? copysign(fmax(fabs(met), LEAST_ENTRY), met) : in_row;
      counts = is_at_zero(j) ? scale.couples : !is_null(j) && scale.counts(scale.down(entry), value);
    }
    room.members[j].at = at, room.members[j].entry = entry;
    room.keys[j] = !counts ? BEYOND_ALL<Real> : is_at_zero(j) ? -1 : at;
  }

  // Each column counts the poles that go before its own.
  INLINE void sort(int j) const {
    const Real own = room.keys[j];
    const bool counts = own < BEYOND_ALL<Real>;
    int rank = 0, count = 0;
#pragma unroll 4
    for (int i = 0; i < (counts ? 2 * half : 0); ++i) {
      const Real key = room.keys[i];
      count += key < BEYOND_ALL<Real>;
      rank += (key < own) | ((key == own) & (i < j));
    }
    Member<Real>& member = room.members[j];
    member.rank = counts ? rank : -1, member.count = count;
    if (counts) room.poles[rank] = {member.at, weight_of(member.entry), 0, j};
  }

  // Returns whether the root was found.
  INLINE bool solve(int j) const {
    const Member<Real> own = room.members[j];
    if (own.rank < 0) return true;
    const Equation equation{room.poles, own.count};
    const Real total = SINGULAR ? fma(row.diagonal, row.diagonal, row.beside * row.beside) : 2 * fabs(row.beside);
    Root<Real> root{0, weight_of(own.entry)};
    const bool converged = own.count == 1 || equation.solve(own.rank, total, root);
    const Real found = equation.value_of(root);
    values[j] = scale.down(SINGULAR ? sqrt(found) : found);
    if (is_at_zero(j) && own.entry != null_turn().met) values[j] *= fabs(null_turn().met) * (1 / LEAST_ENTRY);
    room.members[j].origin = root.origin;
    room.offsets[own.rank] = own.count == 1 ? 1 : root.offset;  // A lone pole's vector is then exactly 1 or -1.
    return converged;
  }

  // Gives the pole the numerators of the vectors.
  INLINE void weigh(int j) const {
    const Member<Real> own = room.members[j];
    if (own.rank < 0) return;
    const Real entry = copysign(sqrt(Equation{room.poles, own.count}.exact_weight(own.rank, room.offsets)), own.entry);
    room.poles[own.rank].weight = entry;
    if (SINGULAR) room.poles[own.rank].left_weight = entry * sqrt(fma(own.at, own.at, own.rank * Equation::TIE));
  }

  // Column j of the squares that multiply the pieces' V, and their U. Those lie by rows, so a warp's stores coalesce.
  INLINE void write_vectors(int j, Real* for_v, Real* for_u) const {
    const int size = 2 * half;
    const Member<Real> own = room.members[j];
    const bool counts = own.rank >= 0;
    const Root<Real> root{counts ? own.origin : 0, counts ? room.offsets[own.rank] : 1};
    const Equation equation{room.poles, own.count};
    const auto lengths = counts ? measure(equation, root, [](Pole<Real>) { return Ends<Real>{}; }) : Lengths<Real>{};
    const Real from = counts ? room.poles[root.origin].at : 0;
#pragma unroll 4
    for (int i = 0; i < size; ++i) {
      const int rank = room.members[i].rank;
      Real right = !counts && i == j, left = right;
      if (counts && rank >= 0) {
        const Pole<Real> pole = room.poles[rank];
        const Real gap = Equation::gap(pole.at, from, (rank - root.origin) * Equation::TIE);
        const Real inverse = quick_reciprocal(gap - root.offset);
        right = vector_entry<false>(rank, pole, inverse) * lengths.to_unit;
        left = vector_entry<true>(rank, pole, inverse) * lengths.left_to_unit;
      }
      for_v[i * size + j] = right;
      if (SINGULAR) for_u[i * size + j] = left;
    }
    if (SINGULAR && !is_last) {
      const Rotation<Real> turn = null_turn().rotation;
      Real &first = for_v[(half - 1) * size + j], &second = for_v[(size - 1) * size + j];
      const Real x = first, y = second;
      first = fma(turn.c, x, -turn.s * y), second = fma(turn.s, x, turn.c * y);
    }
  }

 private:
  static constexpr Real LEAST_ENTRY = UNIT<Real> * EPS<Real> / 2;

  INLINE bool is_at_zero(int j) const { return SINGULAR && j == half - 1; }
  INLINE bool is_null(int j) const { return j == 2 * half - 1 && !is_last; }
  INLINE Real weight_of(Real entry) const { return (SINGULAR ? 1 : fabs(row.beside)) * entry * entry; }

  // As `turn_null_vectors`. The rotation goes into the stored square, so the pieces' vectors stay as they are.
  struct NullTurn {
    Rotation<Real> rotation;
    Real met;
  };

  INLINE NullTurn null_turn() const {
    NullTurn turn{{1, 0}, row.diagonal * bottom[half - 1]};
    if (!is_last) turn.rotation = rotation_for(turn.met, row.beside * top[half - 1], turn.met);
    return turn;
  }
};

}  // namespace ld::large_spectral
