// Divide and conquer, from the bottom up. The band starts as pieces of one column. Each level merges neighbouring
// pieces in pairs, by a secular equation, and multiplies the vectors by its eigenvectors. Worker j keeps column j
// throughout.
//
// The eigenvectors of a merge are never stored: an entry costs one reciprocal, and is made anew wherever it is needed.
// So the matrix and its vectors are all that takes much shared memory.
#pragma once
#include "spectral/band.cuh"
#include "spectral/secular.cuh"
#include "spectral/slab.cuh"

namespace ld::spectral {

// The top and bottom entries of a piece's own eigenvector, which are all that the next merge needs of it.
template <class Real>
struct alignas(2 * sizeof(Real)) Ends {
  Real top, bottom;
};

// A matrix's shared memory for merging, with an entry of each array for each column. Before and after, it is scratch.
template <class Real>
struct MergeRoom {
  static constexpr int BYTES_A_COLUMN = sizeof(Pole<Real>) + sizeof(Ends<Real>) + 2 * sizeof(Real);

  Pole<Real>* poles;
  Ends<Real>* ends;
  Real *keys, *offsets;

  INLINE MergeRoom(Arena arena, int n)
      : poles(arena.take<Pole<Real>>(n)), ends(arena.take<Ends<Real>>(n)), keys(arena.take<Real>(n)),
        offsets(arena.take<Real>(n)) {}
};

INLINE int levels_for(int n) { return 32 - __clz(n - 1); }

// The two pieces that a worker's column is merged in. Level l leaves 2^l pieces, as equal as can be.
struct Pair {
  int low = 0, middle = 0, end = 0;

  INLINE Pair(int column, int n, int level) {
    if (column >= n) return;
    const int piece = (((column + 1) << level) - 1) / n;
    low = piece * n >> level, middle = (2 * piece + 1) * n >> (level + 1), end = (piece + 1) * n >> level;
  }

  INLINE bool merges() const { return low < middle && middle < end; }

  // What a column's ends are in the merged piece, before it is mixed with the others.
  template <class Real>
  INLINE Ends<Real> widened(int column, Ends<Real> ends) const {
    return !merges() ? ends : column < middle ? Ends<Real>{ends.top, 0} : Ends<Real>{0, ends.bottom};
  }
};

// Takes a merge to the scale of its coupling, and back. Its tolerances are thus local, and spare small blocks.
template <class Real>
struct MergeScale {
  Real factor;
  bool couples;

  INLINE explicit MergeScale(Real coupling) : factor(normalizer(coupling)), couples(fabs(coupling) * factor >= 1) {}

  INLINE Real up(Real x) const { return x * factor * UNIT<Real>; }
  INLINE Real down(Real x) const { return x * (1 / UNIT<Real>) * inverse_of_power_of_two(factor); }

  // Whether a column with that value, coupled so strongly to the rest, takes part. If not, it deflates.
  INLINE bool counts(Real strength, Real value) const {
    return couples && fabs(up(strength)) > EPS<Real> / 2 * fmax(UNIT<Real>, fabs(up(value)));
  }
};

// What a worker brings to a merge.
template <class Real>
struct Entrant {
  bool counts;
  Real key;  // sorts the poles
  Real at, weight;
  Real sign;  // of its entry in the vector of rank one
  Ends<Real> ends;
};

// Entry i of a root's eigenvector, or of its LEFT singular vector, before it is normalised. `inverse` is that of the
// pole less the root.
template <bool LEFT, class Real>
INLINE Real vector_entry(int i, Pole<Real> pole, Real inverse) {
  return !LEFT ? pole.weight * inverse : i == 0 ? -1 : pole.left_weight * inverse;
}

template <class Real>
struct Lengths {
  Real to_unit, left_to_unit;
  Ends<Real> ends;
};

// What normalises a root's vectors, and its new ends, given `ends_of(pole)`. Each vector is first scaled by its entry
// at the nearest pole, or its squares might overflow.
template <class Real, bool SQUARED, class EndsOf>
INLINE Lengths<Real> measure(const Secular<Real, SQUARED>& equation, Root<Real> root, const EndsOf& ends_of) {
  const Pole<Real> origin = equation.poles[root.origin];
  const Real nearness = quick_reciprocal(root.offset), scale = normalizer(origin.weight * nearness);
  const Real left_scale = normalizer(fmax(fabs(origin.left_weight * nearness), Real{1}));
  Real squares = 0, left_squares = left_scale * left_scale;  // the pole at zero has no `left_weight`, and gives -1
  Ends<Real> ends{};
  equation.for_each_pole(root, [&](int, Pole<Real> pole, Real inverse) {
    const Real value = pole.weight * inverse * scale;
    const Ends<Real> theirs = ends_of(pole);
    squares = fma(value, value, squares);
    left_squares = plus_abs2(left_squares, pole.left_weight * inverse * left_scale);
    ends = {fma(value, theirs.top, ends.top), fma(value, theirs.bottom, ends.bottom)};
  });
  const Real inverse = inverse_root(squares);
  return {scale * inverse, left_scale * inverse_root(left_squares), {ends.top * inverse, ends.bottom * inverse}};
}

// One worker's part in one merge. All who share the crew's barrier construct it together.
template <class T, bool SQUARED, bool VECTORS, class Crew>
struct Merge {
  using Real = RealOf<T>;
  using Equation = Secular<Real, SQUARED>;
  using Pole = spectral::Pole<Real>;
  using Ends = spectral::Ends<Real>;

  const Crew& crew;
  const MergeRoom<Real>& room;
  const bool counts;
  Equation equation;
  int rank = 0;  // of the worker's pole, and so of its root
  Root<Real> root{};
  bool converged = true;
  Real found = 0;  // the root itself

  // `total` is the sum of the pair's weights. Ends with a barrier.
  INLINE Merge(const Crew& crew, const MergeRoom<Real>& room, Pair pair, const Entrant<Real>& own, Real total)
      : crew(crew), room(room), counts(own.counts), equation{room.poles + pair.low, 0} {
    sort_poles(pair, own);
    Real* const offsets = room.offsets + pair.low;
    const bool is_alone = equation.count == 1;
    if (counts) {
      if (is_alone) root = {0, own.weight};
      else converged = equation.solve(rank, total, root);
      found = equation.value_of(root);
      if (is_alone) root.offset = 1;  // Its vector is then exactly 1 or -1, as a diagonal matrix should have it.
      offsets[rank] = root.offset;
      room.ends[crew.lane] = own.ends;
    }
    crew.sync();
    if (counts) {
      Pole& pole = equation.poles[rank];
      const Real entry = copysign(sqrt(equation.exact_weight(rank, offsets)), own.sign);
      pole.weight = entry;
      if (SQUARED && VECTORS) pole.left_weight = entry * sqrt(fma(own.at, own.at, rank * Equation::TIE));
    }
    crew.sync();
  }

  // Multiplies `right` by the merge's eigenvectors, or `right` and `left` by its singular vectors. Returns the new ends
  // of a column that counts. The next merge may follow at once.
  INLINE Ends mix(Slab<T> right, Slab<T> left = {}) const {
    const auto ends_of = [&](Pole pole) { return room.ends[pole.column]; };
    const Lengths<Real> lengths = counts ? measure(equation, root, ends_of) : Lengths<Real>{};
    if (!VECTORS) crew.sync();
    if (VECTORS) multiply<false>(right, lengths.to_unit);
    if (VECTORS && SQUARED) multiply<true>(left, lengths.left_to_unit);
    return lengths.ends;
  }

 private:
  // Each worker counts the poles that go before its own, which takes no exchanges.
  INLINE void sort_poles(Pair pair, const Entrant<Real>& own) {
    const int column = crew.lane;
    if (pair.merges()) room.keys[column] = counts ? own.key : BEYOND_ALL<Real>;
    crew.sync();
    if (counts) {
#pragma unroll Equation::USUAL_UNROLL
      for (int i = pair.low; i < pair.end; ++i) {
        const Real key = room.keys[i];
        if (key < BEYOND_ALL<Real>) ++equation.count;
        if ((key < own.key) | ((key == own.key) & (i < column))) ++rank;
      }
      equation.poles[rank] = {own.at, own.weight, 0, column};
    }
    crew.sync();
  }

  // Each run of rows makes the entries anew, so runs are as long as registers allow.
  template <bool LEFT>
  INLINE void multiply(Slab<T> vectors, Real to_unit) const {
#pragma unroll 1
    for (int first = 0; first < vectors.packets;) {
      const int left = vectors.packets - first;
      if (left >= 8) first += multiply_run<LEFT, 8>(vectors, first, to_unit);
      else if (left >= 4) first += multiply_run<LEFT, 4>(vectors, first, to_unit);
      else if (left >= 2) first += multiply_run<LEFT, 2>(vectors, first, to_unit);
      else first += multiply_run<LEFT, 1>(vectors, first, to_unit);
    }
  }

  // In place, on RUN packets of rows: all read them, and then all write. The workers of a pair read the same address,
  // which is a broadcast. The entries are real, so they treat a complex number as two real ones. Returns RUN.
  template <bool LEFT, int RUN>
  INLINE int multiply_run(Slab<T> vectors, int first, Real to_unit) const {
    const auto run_of = [&](int j) { return vectors.real_column(j) + first; };
    Packet<Real> sums[RUN] = {};
    if (counts) {
      equation.template for_each_pole<Equation::USUAL_UNROLL / 2>(root, [&](int i, Pole pole, Real inverse) {
        const Real weight = vector_entry<LEFT>(i, pole, inverse) * to_unit;
#pragma unroll
        for (int p = 0; p < RUN; ++p) {
          const Packet<Real> packet = run_of(pole.column)[p];
#pragma unroll
          for (int k = 0; k < Packet<Real>::SIZE; ++k) {
            sums[p].values[k] = fma(packet.values[k], weight, sums[p].values[k]);
          }
        }
      });
    }
    crew.sync();
#pragma unroll
    for (int p = 0; p < RUN; ++p) {
      if (counts) run_of(crew.lane)[p] = sums[p];
    }
    return RUN;
  }
};

// Gives the band its values, and tells every worker whether all their roots converged. Ends with a barrier.
template <class Crew, class Real>
INLINE bool finish_band(const Crew& crew, const MergeRoom<Real>& room, Band<Real> band, int n, Real value,
                        bool converged) {
  if (crew.lane < n) band[crew.lane].diagonal = value, room.keys[crew.lane] = converged;
  if (crew.sync_and(converged)) return true;
#pragma unroll 1
  for (int j = 0; j < (crew.works() ? n : 0); ++j) converged &= room.keys[j] != 0;
  return converged;
}

}  // namespace ld::spectral
