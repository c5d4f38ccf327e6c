// The matrix exponential by scaling and squaring: e^A = (e^(A / 2^s))^(2^s).
//
// Al-Mohy and Higham, A new scaling and squaring algorithm for the matrix exponential (2009): s follows from the norms
// of A's powers, and a triangular matrix has its diagonal set exactly at every squaring. Al-Mohy and Higham, Computing
// the Frechet derivative of the matrix exponential (2009): the derivative comes from differentiating each step.
#pragma once
#include "exponential/taylor.cuh"

namespace ld::exponential {

// With entries below twice this power of two, the square of A^3's norm is finite in a float, up to order 256.
constexpr int SAFE_EXPONENT = 11;

struct alignas(8) Survey {
  short exponent, tangent_exponent;  // of the largest entries
  int sides;                         // of the diagonal that are not all zero

  static constexpr int BELOW = 1, ABOVE = 2;
  INLINE bool is_triangular() const { return sides != (BELOW | ABOVE); }
};

template <class Team>
INLINE Survey survey_of(const Team& team, const typename Team::Matrix& a) {
  using E = typename Team::Entry;
  RealIn<E> largest = 0, largest_tangent = 0;
  int sides = 0;
  a.for_each([&](int r, int c) {
    largest = fmax(largest, largest_part(value_of(a[r][c])));
    if constexpr (IS_DUAL<E>) largest_tangent = fmax(largest_tangent, largest_part(a[r][c].tangent));
    const int beyond = r == c ? team.column - team.row : c - r;
    if (!is_zero(value_of(a[r][c]))) sides |= beyond < 0 ? Survey::BELOW : beyond > 0 ? Survey::ABOVE : 0;
  });
  const auto exponent = [](RealIn<E> x) { return static_cast<short>(-exponent_of(normalizer(x))); };
  return team.reduce(Survey{exponent(largest), exponent(largest_tangent), sides}, [](Survey x, Survey y) {
    return Survey{static_cast<short>(larger(x.exponent, y.exponent)),
                  static_cast<short>(larger(x.tangent_exponent, y.tangent_exponent)), x.sides | y.sides};
  });
}

// The squares of the Frobenius norms.
struct alignas(8) PowerSizes {
  float of_a2, of_a3;

  INLINE bool are_finite() const { return of_a2 + of_a3 < 3e38f; }
};

template <class Team, class Matrix>
INLINE PowerSizes sizes_of(const Team& team, const Matrix& a2, const Matrix& a3) {
  RealIn<typename Team::Entry> second = 0, third = 0;
  Matrix::for_each([&](int r, int c) {
    second = plus_abs2(second, value_of(a2[r][c])), third = plus_abs2(third, value_of(a3[r][c]));
  });
  return team.reduce(PowerSizes{static_cast<float>(second), static_cast<float>(third)},
                     [](PowerSizes x, PowerSizes y) { return PowerSizes{x.of_a2 + y.of_a2, x.of_a3 + y.of_a3}; });
}

// The halvings that bring A within the polynomial's reach. Each power in the remainder is a product of cubes and at
// most two squares. The derivative's terms are cut in two by the direction, and are given no such credit.
template <class E>
INLINE int halvings_for(PowerSizes sizes) {
  using Scheme = Taylor<RealIn<E>>;
  constexpr float SHARE_OF_SQUARES = IS_DUAL<E> ? 1.0f : 4.0f / (Scheme::DEGREE + 1);
  // A float's bits, as an integer, are its logarithm to within 0.087.
  const auto log2_at_most = [](float x) { return __float_as_int(x) * 0x1p-23f - 126.913f; };
  const float by_square = log2_at_most(sizes.of_a2) / 4, by_cube = log2_at_most(sizes.of_a3) * (1.0f / 6);
  const float log_size = fma(fmax(by_square - by_cube, 0.0f), SHARE_OF_SQUARES, by_cube);
  return max(0, static_cast<int>(log_size + (1 - (IS_DUAL<E> ? Scheme::LOG_REACH_OF_DERIVATIVE : Scheme::LOG_REACH))));
}

// A matrix D + F, where D is diagonal and holds ones and zeros. A diagonal entry is kept as its distance from 1 until
// it is nearer to 0. Rounding 1 + F would lose the low bits of F, and every squaring would double that loss; F alone
// would lose an entry that decays. In this form a needless halving does next to no harm, and the slow modes of a stiff
// matrix keep their digits.
template <class Team>
struct Iterate {
  using E = typename Team::Entry;
  using Value = ValueOf<E>;
  using Real = RealIn<E>;
  static constexpr int EDGE = Team::EDGE;

  const Team& team;
  typename Team::Matrix f;
  int ones = team.row == team.column ? (1 << EDGE) - 1 : 0;  // a bit for each of this thread's entries of D

  // Moves ones from D to F: all of them, or those whose entries have come nearer to 0.
  INLINE void absorb_ones(bool all) {
#pragma unroll
    for (int r = 0; r < EDGE; ++r) {
      Value& entry = value_of(f[r][r]);
      if ((ones >> r & 1) && (all || real_part(entry) < Real(-0.5))) entry = entry + Value{1}, ones &= ~(1 << r);
    }
  }

  // For a triangular A, of which this is e^(A / 2^halvings). Near 1, the distance is more accurate than `exp`.
  template <class Reader>
  INLINE void set_diagonal(const Reader& a, int n, int halvings) {
#pragma unroll 1
    for (int place = 0; place < EDGE && team.row_at(place) < n; ++place) {
      const E entry = a(team.row_at(place), team.row_at(place));
      const Value exponent = times_power_of_two(value_of(entry), -halvings);
      if (abs1(exponent) < Real(0.5)) continue;
      const Value exact = exp_of(exponent);
      ones &= ~(1 << place);
#pragma unroll
      for (int r = 0; r < EDGE; ++r) value_of(f[r][r]) = r == place ? exact : value_of(f[r][r]);
    }
  }

  // (D + F)^2 = D + (F^2 + D F + F D). A team that is done still goes through the barriers.
  INLINE void square(bool is_wanted) {
    const FromDiagonal d = team.spread(ones);
    const auto squared = team.square(f);
    if (!is_wanted) return;
    f.for_each([&](int r, int c) {
      const Real weight = (d.in_row >> r & 1 ? Real(1) : Real(0)) + (d.in_column >> c & 1 ? Real(1) : Real(0));
      f[r][c] = plus_multiple(squared[r][c], f[r][c], weight);
    });
  }
};

// e^A. On `Dual` entries A + t E it also gives the Frechet derivative at A in the direction E, for three times the
// arithmetic.
//
//   team   an `Alone` or a `Grid`. Every thread of the block must make the call.
//   a      in: a reader of A, which has the team's type of entry
//   n      A's order, at most the team's side times its EDGE. With 0 a team has no matrix, and reads nothing.
//
// Returns this thread's patch of the result. All of it is NaN if A is not finite. The squarings are fewer than the
// dtype's largest exponent plus 16. The bits do not depend on the block's other teams. It ends with a barrier.
template <class Team, class Reader>
INLINE typename Team::Matrix exponentiate(const Team& team, const Reader& a, int n) {
  using E = typename Team::Entry;
  using Matrix = typename Team::Matrix;
  using Real = RealIn<E>;
  const auto power_of_two = [](int exponent) { return ldexp(Real(1), exponent); };

  Matrix a1;
  Matrix::for_each([&](int r, int c) {
    const int i = team.row_at(r), j = team.column_at(c);
    a1[r][c] = i < n && j < n ? a(i, j) : E{};
  });

  // A huge matrix is halved until its powers are finite. The direction is brought near 1, whatever its size.
  const Survey survey = survey_of(team, a1);
  const int early_halvings = max(0, survey.exponent - SAFE_EXPONENT);
  const Real early_scale = power_of_two(-early_halvings), tangent_scale = power_of_two(-survey.tangent_exponent);
  Matrix::for_each([&](int r, int c) {
    if constexpr (IS_DUAL<E>) a1[r][c].tangent = a1[r][c].tangent * tangent_scale;
    a1[r][c] = a1[r][c] * early_scale;
  });

  Matrix a2 = team.square(a1), a3 = team.multiply(a2, a1);
  const PowerSizes sizes = sizes_of(team, a2, a3);
  const int halvings = sizes.are_finite() ? halvings_for<E>(sizes) : 0;
  const Real scale = sizes.are_finite() ? power_of_two(-halvings) : not_a_number<Real>();
  Matrix::for_each([&](int r, int c) {
    a1[r][c] = a1[r][c] * scale, a2[r][c] = a2[r][c] * (scale * scale), a3[r][c] = a3[r][c] * (scale * scale * scale);
  });

  Iterate<Team> x{team, exp_minus_identity(team, a1, a2, a3)};
  const bool knows_diagonal = survey.is_triangular() && sizes.are_finite() && team.row == team.column;
  Real undo = inverse_of_power_of_two(tangent_scale);
  const auto scale_tangent = [&](Real factor) {
    if constexpr (IS_DUAL<E>) Matrix::for_each([&](int r, int c) { x.f[r][c].tangent = x.f[r][c].tangent * factor; });
  };
#pragma unroll 1
  for (int left = sizes.are_finite() ? early_halvings + halvings : 0;; --left) {
    if (knows_diagonal && left >= 0) x.set_diagonal(a, n, left);
    if (team.all_in_block(left <= 0)) break;
    x.absorb_ones(false);
    // A small direction gets its size back before the last squaring, in which one of size 1 might overflow.
    if (IS_DUAL<E> && left == 1 && undo < 1) scale_tangent(undo), undo = 1;
    x.square(left > 0);
  }
  x.absorb_ones(true);
  scale_tangent(undo);
  return x.f;
}

}  // namespace ld::exponential
