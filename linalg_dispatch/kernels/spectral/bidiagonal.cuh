// The singular value decomposition of a matrix that is not wide: Householder reduction to a real bidiagonal matrix,
// then the implicit QR iteration of Golub and Kahan. U and V are products of reflections and rotations, so they are
// orthonormal whatever the rank.
#pragma once
#include "spectral/conquer.cuh"
#include "spectral/iteration.cuh"
#include "spectral/reflections.cuh"
#include "spectral/transfer.cuh"

// The rotations of one step: the first mixes columns and belongs to V, and the second mixes rows and belongs to U.
struct Logs {
  Rotations right, left;

  INLINE void write(int i, Rotation on_right, Rotation on_left) const {
    if (config::VECTORS) right[i] = on_right, left[i] = on_left;
  }
};

// One QR step on B^T B with Wilkinson's shift, without forming it.
INLINE void sweep_with_shift(Band band, Span span, Logs logs) {
  const auto [low, high] = span;
  const auto squares_apart = [](Real x, Real y) { return (x - y) * (x + y); };
  const BandRow corner = band[high - 1];
  const Real last = band[high].diagonal, above = high - 1 > low ? band[high - 2].beside : 0;
  const Real half_gap = (squares_apart(corner.diagonal, last) + squares_apart(above, corner.beside)) / 2;
  BandRow row = band[low], next = band[low + 1];
  Real pivot = fma(-corner.beside, corner.beside, squares_apart(row.diagonal, last)) +
               short_of_shift(half_gap, corner.diagonal * corner.beside);
  Real bulge = row.diagonal * row.beside;
  const Real scale = normalizer(fmax(fabs(pivot), fabs(bulge)));  // these two are squares, and only their ratio counts
  pivot *= scale, bulge *= scale;
#pragma unroll 1
  for (int i = low; i < high; ++i) {
    const BandRow after = band[i + 2];  // a step ahead, so that the chain does not wait for it
    Real length;
    const Rotation right = rotation_for(pivot, bulge, length);
    if (i > low) band[i - 1].beside = length;
    const Real beside = fma(right.c, row.beside, -(right.s * row.diagonal)), below = right.c * next.diagonal;
    const Real diagonal = fma(right.c, row.diagonal, right.s * row.beside);
    const Rotation left = rotation_for(diagonal, right.s * next.diagonal, length);
    band[i].diagonal = length;
    logs.write(i, right, left);
    pivot = fma(left.c, beside, left.s * below);
    bulge = left.s * next.beside;
    row = {fma(left.c, below, -(left.s * beside)), left.c * next.beside};
    next = after;
  }
  band[high - 1].beside = pivot;
  band[high].diagonal = row.diagonal;
}

// The step of Demmel and Kahan, which has no shift and subtracts nothing. A shift cannot get past a diagonal entry that
// is zero or negligible. This step takes such an entry to the end, where it splits off.
INLINE void sweep_without_shift(Band band, Span span, Logs logs) {
  const auto [low, high] = span;
  Rotation right{1, 0}, left{1, 0};
#pragma unroll 1
  for (int i = low; i < high; ++i) {
    Real length;
    right = rotation_for(band[i].diagonal * right.c, band[i].beside, length);
    if (i > low) band[i - 1].beside = left.s * length;
    left = rotation_for(left.c * length, band[i + 1].diagonal * right.s, band[i].diagonal);
    logs.write(i, right, left);
  }
  const Real last = band[high].diagonal * right.c;
  band[high - 1].beside = last * left.s;
  band[high].diagonal = last * left.c;
}

// A = U diag(d) V^H, where d is the band's diagonal: scaled, in no order, and of either sign.
struct Decomposition {
  const int m, n;
  const Slab u, v;  // Without `config::VECTORS`, u holds only the matrix, and v one reflector at a time.
  const MergeRoom room;
  const Band band;
  const Rotations logs;
  const Interleaved<T> left_tau, right_tau;
  const Interleaved<Real> scratch;  // n entries
  const Interleaved<Span> spans;
  const Interleaved<int> order;  // of the singular values, the largest first
  Outcome outcome;

  INLINE Decomposition(Crew& crew, const View& a, int m, int n, int u_columns)
      : m(m), n(n), u(crew.take_slab(m, u_columns)), v(crew.take_slab(n, config::VECTORS ? n : 1)),
        room(crew, config::DIVIDES ? n : 0),
        band(crew.take<BandRow>(n + 1)), logs(crew.take<Rotation>(config::VECTORS && !config::DIVIDES ? 4 * n : 0)),
        left_tau(crew.take<T>(n)), right_tau(crew.take<T>(n)), scratch(crew.take<Real>(n)), spans(crew.take<Span>(2)),
        order(crew.take<int>(n)) {
    outcome = load_scaled(crew, u, a, m, n, crew.call.STORED, scratch);
    bidiagonalize(crew);
    if (config::VECTORS) {
      multiply_out(crew, u, left_tau, n, u_columns, 0);
      multiply_out(crew, v, right_tau, n, n, 1);
    }
    if constexpr (config::DIVIDES) outcome.failed |= !conquer_bidiagonal(crew, room, band, n, u, v);
    else outcome.failed |= !iterate(crew);
    sort(crew, n, order, [&](int j) { return -fabs(band[j].diagonal); });
  }

  // Of that rank, and still scaled.
  INLINE Real singular_value(int rank) const { return fabs(band[order[rank]].diagonal); }

 private:
  // Leaves the reflectors in the slabs. Ends with a barrier.
  INLINE void bidiagonalize(const Crew& crew) const {
#pragma unroll 1
    for (int k = 0; k < n; ++k) {
      const Reflector left = make_reflector(crew, u, k, k);
      if (crew.leads()) {
        band[k] = band[k + 1] = {real_part(left.diagonal), 0};
        left_tau[k] = left.tau;
      }
      if (k == n - 1) break;

      // The rest of row k becomes a column of v, so that its reflector is found and multiplied out like any other.
      const int row = config::VECTORS ? k : 0;
      crew.share(k + 1, v.padded_rows(), [&](int j) {
        if (j < n) reflect_column(u, j, k - 1, k, conj(left.tau));
        v(j, row) = j < n ? conj(u(k, j)) : T{};
      });
      __syncthreads();
      const Reflector right = make_reflector(crew, v, k + 1, row);
      if (crew.leads()) {
        band[k].beside = real_part(right.diagonal);
        right_tau[k] = right.tau;
      }
      crew.share((k + 1) / PACKET, u.packets, [&](int p) { reflect_rows(p, k + 1, &v(0, row - 1), right.tau); });
      __syncthreads();
    }
    __syncthreads();
  }

  // Applies a reflector from the right to one packet of rows. Any of them above the step's are done with.
  INLINE void reflect_rows(int packet, int head, const T* __restrict__ vector, T tau) const {
    Packet<T> image{};
#pragma unroll 4
    for (int j = head; j < n; ++j) image = plus_multiple(image, u.column(j)[packet], vector[j]);
    image = plus_multiple({}, image, -tau);
    Packet<T> next = u.column(head)[packet];
#pragma unroll 2
    for (int j = head; j < n; ++j) {
      const Packet<T> entries = next;
      next = u.column(min(j + 1, n - 1))[packet];
      u.column(j)[packet] = plus_multiple(entries, image, conj(vector[j]));
    }
  }

  INLINE Logs logs_of(int log) const { return {logs.from(2 * log * n), logs.from((2 * log + 1) * n)}; }

  INLINE bool iterate(const Crew& crew) const {
    const auto sweep = [&](const Unreduced& part, int log) {
      if (part.smallest > EPS * part.largest) sweep_with_shift(band, part, logs_of(log));
      else sweep_without_shift(band, part, logs_of(log));
    };
    const auto apply = [&](Span span, int log) {
      const Logs both = logs_of(log);
      crew.share(0, u.packets + v.packets, [&](int p) {
        const bool is_left = p < u.packets;  // one call for both, so that a warp that has both does not diverge
        rotate_rows(is_left ? u : v, is_left ? p : p - u.packets, is_left ? both.left : both.right, span);
      });
    };
    return diagonalize(crew, band, n, spans, sweep, apply);
  }
};
