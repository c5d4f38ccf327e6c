// The secular equation 1 + sum of weight_i / (pole_i - x) = 0. Its roots are the eigenvalues of a diagonal matrix plus
// one of rank one, and there is one above each pole. A thread finds one root, as LAPACK's laed4 and lasd4 do, by the
// iteration of Borges and Gragg, "A parallel divide and conquer algorithm for the generalized real symmetric definite
// tridiagonal eigenproblem" (1993).
//
// LAPACK rotates poles that nearly coincide into one, in a serial scan. Here pole i is raised by i TIE instead, which
// is below the rounding error of the matrix. Only differences of poles are formed, and those keep the TIEs exactly.
#pragma once
#include "spectral/range.cuh"

namespace ld::spectral {

// Each equation is scaled so that its coupling is between UNIT and 2 UNIT. All that follows is then a normal number.
template <class Real> constexpr Real UNIT = 0x1p12;

template <class Real>
struct alignas(16) Pole {
  Real at;
  Real weight;       // Once the roots are found, it gives way to the numerator of the eigenvectors.
  Real left_weight;  // the numerator of the left singular vectors
  int column;        // of the vectors
};

// It is kept as an offset from the nearer pole, so that its distance from every pole is known to full precision.
template <class Real>
struct Root {
  int origin;
  Real offset;
};

// The middle one of the floating-point numbers between two positive ones. That is near their geometric mean if they are
// many binades apart, and their arithmetic mean if they share one.
template <class Bits, class R>
INLINE R mean_of_bits(R low, R high) {
  Bits ends[2];
  memcpy(&ends[0], &low, sizeof(R)), memcpy(&ends[1], &high, sizeof(R));
  const Bits mean = (ends[0] + ends[1]) / 2;
  memcpy(&low, &mean, sizeof(R));
  return low;
}
INLINE float halfway(float low, float high) { return mean_of_bits<unsigned>(low, high); }
INLINE double halfway(double low, double high) { return mean_of_bits<unsigned long long>(low, high); }

// With SQUARED, the poles are the squares of their `at`, as for singular values.
template <class Real, bool SQUARED>
struct Secular {
  using Pole = spectral::Pole<Real>;
  using Root = spectral::Root<Real>;

  static constexpr Real TIE = UNIT<Real> * EPS<Real> * (SQUARED ? UNIT<Real> * EPS<Real> : 1) / 1024;
  static constexpr Real LEAST_OFFSET = TIE * EPS<Real> * EPS<Real> / 1024;  // no root of a weight that counts is nearer
  static constexpr int MODEL_STEPS = 12;                                    // three or four are usual
  // Unrolling shortens the chain of one matrix, and costs set-up. The SVD's longer terms overlap well enough with less.
  static constexpr int USUAL_UNROLL = SQUARED ? 2 : 4;

  Pole* poles;  // ascending
  int count;

  // One pole less another, given their `at` and the difference of their TIEs.
  INLINE static Real gap(Real at, Real from, Real ties) {
    return SQUARED ? fma(at - from, at + from, ties) : at - from + ties;
  }

  // The root itself.
  INLINE Real value_of(Root root) const {
    const Real origin = poles[root.origin].at;
    return SQUARED ? fma(origin, origin, fma(Real(root.origin), TIE, root.offset)) : origin + root.offset;
  }

  // Calls `visit(i, pole, 1 / (pole - root))` for each pole.
  template <int UNROLL = USUAL_UNROLL, class Visit>
  INLINE void for_each_pole(Root root, const Visit& visit) const {
    const Real from = poles[root.origin].at;
    Real ties = -root.origin * TIE;
#pragma unroll UNROLL
    for (int i = 0; i < count; ++i, ties += TIE) {
      const Pole pole = poles[i];
      visit(i, pole, quick_reciprocal(gap(pole.at, from, ties) - root.offset));
    }
  }

  // Finds the root above pole j.
  //
  //   total   in: the sum of the weights, or a bit more
  //   root    out
  //
  // Returns false if the bracket closes on a point where the function is further from zero than rounding explains.
  //
  // As in LAPACK's dlaed4, the root's distance from its origin is kept in a bracket, which every step narrows. Rounding
  // can hide a pole from the model, so a step that would leave the bracket gives way to bisection, as do all from step
  // MODEL_STEPS on. Each of those halves the count of numbers in the bracket, so there are fewer than a Real has bits.
  INLINE bool solve(int j, Real total, Root& root) const {
    const bool is_last = j == count - 1;
    const Real width = is_last ? 4 * total : gap(poles[j + 1].at, poles[j].at, TIE);
    const Real per_width = is_last ? 0 : quick_reciprocal(width);
    root = {j, is_last ? total : width / 2};
    Real low = LEAST_OFFSET, high = width / 2;
#pragma unroll 1
    for (int step = 1;; step = min(step + 1, MODEL_STEPS)) {
      Sums sums = sums_at(root);
      if (step == 1 && !is_last && sums.value < 0) root = {j + 1, -root.offset}, sums.slope = -sums.slope;
      if (fabs(sums.value) <= step * (EPS<Real> / 4) * sums.size) return true;  // all that is left is rounding
      const Real distance = fabs(root.offset), side = copysign(Real{1}, root.offset);
      const Model model(sums, side, distance * per_width, poles[root.origin].weight * quick_reciprocal(distance));
      if (model.is_close()) {
        root.offset = copysign(fmin(fma(distance, model.change(), distance), width / 2), root.offset);
        return true;
      }
      if (sums.value * side > 0) high = distance;
      else low = distance;
      Real next = distance * model.ratio;
      if (!(low < next && next < high && step < MODEL_STEPS)) {
        next = halfway(low, high);
        if (!(low < next)) return fabs(sums.value) <= 8 * count * EPS<Real> * sums.size;
      }
      root.offset = copysign(next, root.offset);
    }
  }

  // The weight of pole i for which the roots as computed are exact. Vectors made from these weights are orthogonal
  // however close the roots are (Gu and Eisenstat). Each root is paired with the pole next to it that is further away.
  INLINE Real exact_weight(int i, const Real* offsets) const {
    const Real from = poles[i].at;
    Real ties = -i * TIE, below = gap(poles[0].at, from, ties);
    Real product = gap(poles[count - 1].at, from, (count - 1 - i) * TIE) + offsets[count - 1];
#pragma unroll USUAL_UNROLL
    for (int j = 0; j < count - 1; ++j) {
      const Real above = gap(poles[j + 1].at, from, ties += TIE), offset = offsets[j];
      product *= ((offset < 0 ? above : below) + offset) * quick_reciprocal(j < i ? below : above);
      below = above;
    }
    return product;
  }

 private:
  // The function and two derivatives, the latter times powers of the offset. `size` bounds the rounding error.
  struct Sums {
    Real value, slope, bend, size;
  };

  INLINE Sums sums_at(Root root) const {
    Sums sums{1, 0, 0, 1};
    for_each_pole(root, [&](int, Pole pole, Real inverse) {
      const Real term = pole.weight * inverse, nearness = root.offset * inverse, slope = term * nearness;
      sums = {sums.value + term, sums.slope + slope, fma(slope, nearness, sums.bend), sums.size + fabs(term)};
    });
    return sums;
  }

  // Gragg's model has only the poles on either side of the root, and matches the three sums. Its root converges
  // cubically, from anywhere between them. With y the new offset over the old, and g the old one over the width, it is
  // constant - near / y + far y (1 - g) / (1 - g y). Solving for y, and not for y - 1, lets a step span any range.
  struct Model {
    Real value, slope, quadratic, linear, radical, ratio;

    // `side` is the offset's sign, and `own_term` that of the origin alone, which `near` cannot be below.
    INLINE Model(Sums sums, Real side, Real g, Real own_term) {
      const Real scale = quick_reciprocal(sums.size), bend = sums.bend * side * scale;
      slope = sums.slope * side * scale;
      const Real others = fmax(slope + bend, Real{0}), rest = 1 - g;
      const Real near = fmax(fma(others, g, -bend), own_term * scale), far = others * rest * rest;
      const Real constant = fma(sums.value, side * scale, near - far), apart = fma(-near, g, constant);
      const Real squares = fmax(fma(apart, apart, 4 * near * far * rest), LEAST_SQUARES<Real>);
      value = sums.value * side * scale * rest;
      quadratic = fma(far, rest, -(constant * g));
      linear = fma(near, g, constant);
      radical = squares * inverse_root(squares);
      const Real top = linear >= 0 ? 2 * near : radical - linear;
      ratio = top * quick_reciprocal(linear >= 0 ? linear + radical : fmax(2 * quadratic, LEAST_SQUARES<Real> * 4));
    }

    // Whether the model's error at its root is below rounding, which saves the pass that would confirm it.
    INLINE bool is_close() const {
      const Real step = fabs(ratio - 1);
      return step < Real{0.125} && step * step * step * slope <= EPS<Real> / 8;
    }

    // y - 1, which is more precise than y when it is small.
    INLINE Real change() const { return -2 * value * quick_reciprocal(2 * quadratic + linear + radical); }
  };
};

}  // namespace ld::spectral
