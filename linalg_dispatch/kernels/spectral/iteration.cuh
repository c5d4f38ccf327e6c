// The implicit QR iteration, for a real tridiagonal or bidiagonal matrix. A sweep chases a bulge down the band by plane
// rotations. The chaser logs them, and its team applies them to the vectors while it is already on the next sweep.
#pragma once
#include "spectral/band.cuh"

using Rotations = Interleaved<Rotation>;

// For the symmetric matrix [a + 2 half_gap, b; b, a]: a less Wilkinson's shift, the eigenvalue that is nearer to a.
// Callers add it to differences. The shift itself would round to a in a tight cluster, and the iteration stall.
INLINE Real short_of_shift(Real half_gap, Real b) {
  const Real scale = normalizer(fmax(fabs(half_gap), fabs(b))), gap = half_gap * scale, beside = b * scale;
  const Real squares = fma(gap, gap, beside * beside);
  return b * (beside * reciprocal(gap + copysign(squares * inverse_root(squares), gap)));
}

// The rows from `low` to `high`, both included.
struct Span {
  int low, high;
};

// The lowest part of the band that is still coupled.
struct Unreduced : Span {
  Real smallest, largest;  // on its diagonal, and among all its entries

  INLINE static bool is_negligible(BandRow row, Real next_diagonal) {
    return fabs(row.beside) <= fmax(EPS * (fabs(row.diagonal) + fabs(next_diagonal)), FLOOR);
  }

  // Moves on after a sweep. Returns false once the band is diagonal.
  INLINE bool find(Band band) {
#pragma unroll 1
    while (high > 0 && is_negligible(band[high - 1], band[high].diagonal)) --high;
    if (high == 0) return false;
    // The search for a split has no early exit, so that its loads need not wait for each other.
    const int first = low < high ? low : 0;
    BandRow row = band[first];
    low = first;
    smallest = largest = fabs(row.diagonal);
#pragma unroll 4
    for (int i = first + 1; i <= high; ++i) {
      const BandRow next = band[i];
      const Real size = fabs(next.diagonal);
      const bool splits = is_negligible(row, size);
      low = splits ? i : low;
      smallest = splits ? size : fmin(smallest, size);
      largest = splits ? size : fmax(largest, fmax(size, fabs(row.beside)));
      row = next;
    }
    if (low > 0) band[low - 1].beside = 0;
    return true;
  }
};

// Applies a sweep to one packet of rows. Rotations are real, so they treat a complex number as two real ones.
INLINE void rotate_rows(Slab z, int packet, Rotations rotations, Span span) {
  const auto at = [&](int j) -> Packet<Real>& { return reinterpret_cast<Packet<Real>*>(z.column(j))[packet]; };
  Packet<Real> carried = at(span.low), next = at(span.low + 1);
  Rotation rotation = rotations[span.low];
#pragma unroll 2
  for (int j = span.low; j < span.high; ++j) {
    // The compiler may not move a load above a store, so the next step's are written first.
    const int ahead = min(j + 1, span.high - 1);
    const Packet<Real> after = at(ahead + 1);
    const Rotation following = rotations[ahead];
    Packet<Real> done;
#pragma unroll
    for (int k = 0; k < Packet<Real>::SIZE; ++k) {
      done.values[k] = fma(rotation.c, carried.values[k], rotation.s * next.values[k]);
      carried.values[k] = fma(-rotation.s, carried.values[k], rotation.c * next.values[k]);
    }
    at(j) = done;
    next = after;
    rotation = following;
  }
  at(span.high) = carried;
}

constexpr int MOST_SWEEPS_A_ROW = 30;  // LAPACK's bound. About two are usual.

// Makes the band diagonal, and tells the workers whether that succeeded. The chaser runs `sweep(part, log)`, and each
// worker `apply(span, log)`, where `log` is 0 or 1: they take turns at two logs. Ends with a barrier.
template <class Sweep, class Apply>
INLINE bool diagonalize(const Crew& crew, Band band, int n, Interleaved<Span> spans, const Sweep& sweep,
                        const Apply& apply) {
  Unreduced part{{0, n - 1}};
  int sweeps_left = MOST_SWEEPS_A_ROW * n;
#pragma unroll 1
  for (int log = 0;; log ^= 1) {
    bool has_swept = false;
    if (crew.chases) {
      do {  // without vectors there is nobody to wait for
        has_swept = part.find(band) && --sweeps_left >= 0;
        if (has_swept) sweep(part, log);
      } while (has_swept && !config::VECTORS);
      spans[log] = {has_swept ? part.low : part.high, part.high};
    }
    const bool are_all_done = __syncthreads_and(!has_swept);
    const Span span = crew.works() ? spans[log] : Span{};
    if (are_all_done) return span.high == 0;
    if (config::VECTORS && span.low < span.high) apply(span, log);
  }
}
