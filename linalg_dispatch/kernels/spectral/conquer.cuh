// Divide and conquer for a tridiagonal and for a bidiagonal band: what each level's secular equations are.
//
// Cuppen, "A divide and conquer method for the symmetric tridiagonal eigenproblem" (1981). Gu and Eisenstat, "A
// divide-and-conquer algorithm for the bidiagonal SVD" (1995).
#pragma once
#include "spectral/merge.cuh"

namespace ld::spectral {

// The eigenvalues of a symmetric tridiagonal matrix, as LAPACK's stedc. Tearing the band between two rows takes
// |beside| off both their diagonals, and leaves a matrix of rank one to put back.
//
//   room      scratch
//   band      in: n rows, scaled as in range.cuh, the last with zero beside it
//             out: the eigenvalues on its diagonal, in no order
//   vectors   in, out: with VECTORS, its n columns are multiplied by the matrix of the eigenvectors
//
// Returns to every worker whether all roots were found. Ends with a barrier.
template <bool VECTORS, class Crew, class T, class Real>
INLINE bool solve_tridiagonal(const Crew& crew, const MergeRoom<Real>& room, Band<Real> band, int n, Slab<T> vectors) {
  const int j = crew.lane;
  Real value = j < n ? band[j].diagonal - (fabs(band[j].beside) + (j > 0 ? fabs(band[j - 1].beside) : 0)) : 0;
  Ends<Real> ends{1, 1};
  bool converged = true;
#pragma unroll 1
  for (int level = levels_for(n) - 1; level >= 0; --level) {
    const Pair pair(j, n, level);
    const Real coupling = pair.merges() ? band[pair.middle - 1].beside : 0;
    const MergeScale<Real> scale(coupling);
    const Real entry = j < pair.middle ? ends.bottom : coupling < 0 ? -ends.top : ends.top;
    const Real at = scale.up(value), strength = scale.up(fabs(coupling));
    ends = pair.widened(j, ends);
    const Entrant<Real> own{scale.counts(coupling * entry, value), at, at, strength * entry * entry, entry, ends};
    const Merge<T, false, VECTORS, Crew> merge(crew, room, pair, own, 2 * strength);
    if (own.counts) value = scale.down(merge.found);
    converged &= merge.converged;
    const Ends<Real> mixed = merge.mix(vectors);
    if (own.counts) ends = mixed;
  }
  return finish_band(crew, room, band, n, value, converged);
}

// Each piece of a bidiagonal band but the last has a row fewer than columns, and so a null vector, in its last column.
// This turns the two of a pair so that the row between them meets only the first, which joins the merge as a pole at
// zero. The second is the null vector of the merged piece. Returns the row's entry for the first, scaled.
template <bool VECTORS, class Crew, class T, class Real>
INLINE Real turn_null_vectors(const Crew& crew, const MergeRoom<Real>& room, Pair pair, BandRow<Real> row, int n,
                              Slab<T> v, Ends<Real>& ends) {
  const int j = crew.lane, first = pair.middle - 1, second = pair.end - 1;
  if (pair.merges()) room.ends[j] = ends;
  crew.sync();
  ends = pair.widened(j, ends);
  if (!pair.merges()) return 0;
  const Ends<Real> of_first = room.ends[first], of_second = room.ends[second];
  Real met = row.diagonal * of_first.bottom;
  if (pair.end == n) return met;

  const Rotation<Real> turn = rotation_for(met, row.beside * of_second.top, met);
  if (j == first) ends = {turn.c * of_first.top, turn.s * of_second.bottom};
  if (j == second) ends = {-turn.s * of_first.top, turn.c * of_second.bottom};
#pragma unroll 1
  for (int p = j - pair.low; VECTORS && p < v.packets; p += pair.end - pair.low) {
    rotate(v.real_column(first)[p], v.real_column(second)[p], turn);
  }
  return met;
}

// The singular values of an upper bidiagonal matrix, as LAPACK's bdsdc. The row between two pieces, on top of their
// singular values, is a matrix whose Gram matrix is diagonal plus rank one.
//
//   room   scratch
//   band   in: n rows, scaled as in range.cuh
//          out: the singular values on its diagonal, in no order
//   u, v   in, out: with VECTORS, their first n columns are multiplied by the matrices of the left and right vectors
//
// A band that is a piece of a longer one, and not `is_last`, goes without its last row. V's last column is then null.
//
// Returns to every worker whether all roots were found. Ends with a barrier.
template <bool VECTORS, class Crew, class T, class Real>
INLINE bool solve_bidiagonal(const Crew& crew, const MergeRoom<Real>& room, Band<Real> band, int n, Slab<T> u,
                             Slab<T> v, bool is_last = true) {
  const int j = crew.lane, end = n + !is_last;  // of the last piece, which has no null vector
  const Real corner = j == end - 1 ? band[j].diagonal : 0;
  if (VECTORS && corner < 0) scale_column(u, j, Real{-1});
  Real value = fabs(corner);
  Ends<Real> ends{1, 1};
  bool converged = true;
#pragma unroll 1
  for (int level = levels_for(n) - 1; level >= 0; --level) {
    const Pair pair(j, n, level);
    const BandRow<Real> unscaled = pair.merges() ? band[pair.middle - 1] : BandRow<Real>{};
    const MergeScale<Real> scale(fmax(fabs(unscaled.diagonal), fabs(unscaled.beside)));
    const BandRow<Real> row{scale.up(unscaled.diagonal), scale.up(unscaled.beside)};
    const Real in_row = j < pair.middle ? row.diagonal * ends.bottom : row.beside * ends.top;
    const Real met = turn_null_vectors<VECTORS>(crew, room, pair, row, end, v, ends);

    // The pole at zero must take part, and go first. If need be its entry is raised, and its root lowered in return.
    const bool is_at_zero = j == pair.middle - 1, is_null = j == pair.end - 1 && pair.end < end;
    const Real entry = is_at_zero ? copysign(fmax(fabs(met), UNIT<Real> * EPS<Real> / 2), met) : in_row;
    const Real at = scale.up(value);
    const bool counts = is_at_zero ? scale.couples : !is_null && scale.counts(scale.down(entry), value);
    const Entrant<Real> own{counts, is_at_zero ? -1 : at, at, entry * entry, entry, ends};
    const Real total = fma(row.diagonal, row.diagonal, row.beside * row.beside);
    const Merge<T, true, VECTORS, Crew> merge(crew, room, pair, own, total);
    if (counts) value = scale.down(sqrt(merge.found));
    if (is_at_zero && entry != met) value *= fabs(met) * (2 / (UNIT<Real> * EPS<Real>));
    converged &= merge.converged;
    const Ends<Real> mixed = merge.mix(v, u);
    if (counts) ends = mixed;
  }
  return finish_band(crew, room, band, n, value, converged);
}

}  // namespace ld::spectral
