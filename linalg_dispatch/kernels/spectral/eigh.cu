// Eigenvalues of a Hermitian matrix, and with `config::VECTORS` its eigenvectors: Householder reduction to a real
// tridiagonal matrix, then the implicit QR iteration.
#include "spectral/conquer.cuh"
#include "spectral/iteration.cuh"
#include "spectral/reflections.cuh"
#include "spectral/transfer.cuh"

enum Slot { A, VALUES, VECTORS, INFO = config::VECTORS ? 3 : 2 };

// A = H^H A H on the rows and columns after k, as the rank-two update A - v w^H - w v^H. Both triangles are kept, so
// that a worker needs only its own column. Column n is scratch.
INLINE void reflect_both_sides(const Crew& crew, Slab a, int n, int k, T tau) {
  const int head = k + 1, first = head / PACKET;
  const Packet<T>* __restrict__ const v = a.column(k - 1);
  crew.share(first * PACKET, a.padded_rows(), [&](int j) {
    a(j, n) = j >= head && j < n ? tau * dot(a.column(j), v, first, a.packets) : T{};
  });
  __syncthreads();

  // With x = tau A v from above, w = x - (overlap / 2) v. It is never formed, which saves a barrier.
  const Packet<T>* __restrict__ const x = a.column(n);
  const Real overlap = crew.lane < n - head ? real_part(tau * dot(x, v, first, a.packets)) : 0;
  crew.share(head, n, [&](int j) {
    const T of_x = -conj(a(j, k - 1)), of_v = -conj(a(j, n)) - of_x * overlap;
    Packet<T>* __restrict__ const column = a.column(j);
#pragma unroll 4
    for (int p = first; p < a.packets; ++p) column[p] = plus_multiple(plus_multiple(column[p], x[p], of_x), v[p], of_v);
  });
  __syncthreads();
}

// Leaves the reflectors in the slab. Ends with a barrier.
INLINE void tridiagonalize(const Crew& crew, Slab a, int n, Band band, Interleaved<T> tau) {
#pragma unroll 1
  for (int k = 0; k < n - 1; ++k) {
    const Reflector reflector = make_reflector(crew, a, k + 1, k);
    if (crew.leads()) {
      band[k] = {real_part(a(k, k)), real_part(reflector.diagonal)};
      tau[k] = reflector.tau;
    }
    reflect_both_sides(crew, a, n, k, reflector.tau);
  }
  if (crew.leads()) band[n - 1] = band[n] = {real_part(a(n - 1, n - 1)), 0};
  __syncthreads();
}

// One QR step with Wilkinson's shift. Each diagonal entry changes by a small correction, which keeps the trace.
INLINE void sweep_tridiagonal(Band band, Span span, Rotations log) {
  const auto [low, high] = span;
  const Real last = band[high].diagonal;
  BandRow row = band[low], next = band[low + 1];
  Real pivot = row.diagonal - last + short_of_shift((band[high - 1].diagonal - last) / 2, band[high - 1].beside);
  Real correction = 0;
  Rotation rotation{1, 1};
#pragma unroll 2
  for (int i = low; i < high; ++i) {
    const BandRow after = band[i + 2];  // a step ahead, so that the chain does not wait for it
    const Real bulge = rotation.s * row.beside, beside = rotation.c * row.beside, diagonal = row.diagonal - correction;
    Real length;
    rotation = rotation_for(pivot, bulge, length);
    const Real turned = fma(next.diagonal - diagonal, rotation.s, rotation.c * (2 * beside));
    correction = rotation.s * turned;
    pivot = fma(rotation.c, turned, -beside);
    if (i > low) band[i - 1].beside = length;
    band[i].diagonal = diagonal + correction;
    if (config::VECTORS) log[i] = rotation;
    row = next;
    next = after;
  }
  band[high - 1].beside = pivot;
  band[high].diagonal = row.diagonal - correction;
}

KERNEL eigh(const Call call) {
  wait_for_previous_kernel();
  const int n = call.width;
  Crew crew(call);
  const Slab a = crew.take_slab(n, n + 1);
  const MergeRoom room(crew, config::DIVIDES ? n : 0);
  const Band band = crew.take<BandRow>(n + 1);
  const Rotations logs = crew.take<Rotation>(config::VECTORS && !config::DIVIDES ? 2 * n : 0);
  const auto tau = crew.take<T>(n);
  const auto sizes = crew.take<Real>(n);
  const auto spans = crew.take<Span>(2);
  const auto order = crew.take<int>(n);

  Outcome outcome = load_scaled(crew, a, crew.view<A>(), n, n, call.STORED, sizes);
  tridiagonalize(crew, a, n, band, tau);
  if (config::VECTORS) multiply_out(crew, a, tau, n, n, 1);
  const auto sweep = [&](Span part, int log) { sweep_tridiagonal(band, part, logs.from(log * n)); };
  const auto apply = [&](Span span, int log) {
    crew.share(0, a.packets, [&](int p) { rotate_rows(a, p, logs.from(log * n), span); });
  };
  if constexpr (config::DIVIDES) outcome.failed |= !conquer_tridiagonal(crew, room, band, n, a);
  else outcome.failed |= !diagonalize(crew, band, n, spans, sweep, apply);

  sort(crew, n, order, [&](int j) { return band[j].diagonal; });
  store_values<VALUES>(crew, n, outcome, [&](int j) { return band[order[j]].diagonal; });
  if (config::VECTORS) {
    store_entries(crew, crew.view<VECTORS>(), n, n, outcome, [&](int i, int j) { return a(i, order[j]); });
  }
  report_outcome<INFO>(crew, outcome);
}
