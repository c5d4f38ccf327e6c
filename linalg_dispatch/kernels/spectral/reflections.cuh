// Householder reflections I - tau v v^H on the columns of a slab. A worker takes whole columns.
#pragma once
#include "householder/reflector.cuh"
#include "spectral/crew.cuh"
#include "spectral/range.cuh"

// x^H y over the packets from `first` up to `end`. Each place in a packet has its own sum, to shorten the chain.
INLINE T dot(const Packet<T>* x, const Packet<T>* y, int first, int end) {
  Packet<T> sums{};
#pragma unroll 4
  for (int p = first; p < end; ++p) {
    const Packet<T> left = x[p], right = y[p];
#pragma unroll
    for (int k = 0; k < PACKET; ++k) {
      sums.values[k] = plus_product(sums.values[k], conj(left.values[k]), right.values[k]);
    }
  }
  T sum = sums.values[0];
#pragma unroll
  for (int k = 1; k < PACKET; ++k) sum = sum + sums.values[k];
  return sum;
}

INLINE Packet<T> plus_multiple(Packet<T> sum, Packet<T> x, T factor) {
#pragma unroll
  for (int k = 0; k < PACKET; ++k) sum.values[k] = plus_product(sum.values[k], x.values[k], factor);
  return sum;
}

// The reflector that clears column j below row `head`. Every worker finds its numbers for itself, which is quicker than
// an exchange. Its vector goes to the column before, since the others are still reading this one. Zeros precede the
// vector's leading 1 in its packet. Ends with a barrier.
INLINE Reflector make_reflector(const Crew& crew, Slab a, int head, int j) {
  Real squares = 0;
  T entry{};
  if (crew.works()) {
    const int next_packet = head / PACKET + 1;
    squares = real_part(dot(a.column(j), a.column(j), next_packet, a.packets));
#pragma unroll 1
    for (int i = head + 1; i < next_packet * PACKET; ++i) squares = plus_abs2(squares, a(i, j));
    entry = a(head, j);
  }
  const bool has_tail = squares >= LEAST_SQUARES;
  const Real tail = has_tail ? squares * rough_inverse_root(squares) : 0;
  const Real scale = normalizer(fmax(tail, largest_part(entry)));
  const Reflector reflector(entry, tail, scale, has_tail ? squares * scale * scale : 0);
  crew.share(head / PACKET * PACKET, a.padded_rows(), [&](int i) {
    a(i, j - 1) = i == head ? T{1} : i > head && has_tail ? a(i, j) * scale * reflector.to_unit_head : T{};
  });
  __syncthreads();
  return reflector;
}

// Applies to column j the reflector whose vector is in column `vector`, and has its leading 1 in row `head`.
INLINE void reflect_column(Slab a, int j, int vector, int head, T tau) {
  const Packet<T>* __restrict__ const v = a.column(vector);
  Packet<T>* __restrict__ const column = a.column(j);
  const T factor = -(tau * dot(v, column, head / PACKET, a.packets));
#pragma unroll 4
  for (int p = head / PACKET; p < a.packets; ++p) column[p] = plus_multiple(column[p], v[p], factor);
}

// Overwrites the vectors with the first `columns` columns of the product of their reflectors. Reflector k has its head
// in row k + `offset`, and the last has it in row n - 1. Going backward, each changes only the columns from its head's
// on, where no vector that is still needed lies. Ends with a barrier.
INLINE void multiply_out(const Crew& crew, Slab q, Interleaved<T> tau, int n, int columns, int offset) {
#pragma unroll 1
  for (int head = n - 1; head >= 0; --head) {
    crew.share(head, columns, [&](int j) {
      if (j == head || head == n - 1) {
#pragma unroll 1
        for (int p = 0; p < q.packets; ++p) q.column(j)[p] = {};
        q(j, j) = T{1};
      }
      if (head >= offset) reflect_column(q, j, head - offset - 1, head, tau[head - offset]);
    });
    __syncthreads();
  }
}
