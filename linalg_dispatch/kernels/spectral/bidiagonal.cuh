// The singular value decomposition of a matrix that is not wide, by Householder reduction to a real bidiagonal matrix.
// U and V are products of orthogonal matrices, so they are orthonormal whatever the rank.
#pragma once
#include "spectral/conquer.cuh"
#include "spectral/reflections.cuh"
#include "spectral/transfer.cuh"

// A = U diag(d) V^H, where d is the band's diagonal: scaled, and in no order.
struct Decomposition {
  const int m, n;
  const Slab u, v;  // Without `config::VECTORS`, u holds only the matrix, and v one reflector at a time.
  const Band band;
  const MergeRoom room;
  Outcome outcome;

  INLINE Decomposition(Crew& crew, const View& a, int stored, int m, int n, int u_columns)
      : m(m), n(n), u(crew.take_slab(m, u_columns)), v(crew.take_slab(n, config::VECTORS ? n : 1)),
        band(take_band(crew, n)), room(crew.arena, n), images(crew.take_slab(m, 1)),
        left_actions(crew.arena.take<Action>(n)), right_actions(crew.arena.take<Action>(n)),
        mailboxes(crew.arena.take<T>(2)) {
    outcome = load_scaled(crew, u, a, m, n, stored, room.keys);
    bidiagonalize(crew);
    if (config::VECTORS) {
      multiply_out(crew, n, ReflectorProduct{u, left_actions, own_left, 0, u_columns},
                   ReflectorProduct{v, right_actions, own_right, 1, n});
    }
    outcome.failed |= !solve_bidiagonal(crew, room, band, n, u, v);
    sort(crew, n, order(), [&](int j) { return -band[j].diagonal; });
  }

  // Of the singular values, the largest first.
  INLINE int* order() const { return reinterpret_cast<int*>(room.ends); }

  // Of that rank, and still scaled.
  INLINE Real singular_value(int rank) const { return band[order()[rank]].diagonal; }

 private:
  // For the reduction. They share the room for merging.
  const Slab images;
  Action *const left_actions, *const right_actions;
  T* const mailboxes;               // for the heads of a left and a right reflector
  FirstColumn own_left, own_right;  // of the reflectors whose heads are in the worker's row

  // Leaves the reflectors in the slabs. Ends with a barrier.
  INLINE void bidiagonalize(const Crew& crew) {
    if (crew.lane < (config::VECTORS ? n : 1)) clear_column(v, crew.lane);
    if (crew.leads()) hand_over(u(0, 0), mailboxes[0]);
#pragma unroll 1
    for (int k = 0;; ++k) {
      __syncthreads();
      const T in_row = reflect_from_the_left(crew, k);
      if (k == n - 1) break;
      reflect_from_the_right(crew, k + 1, in_row);
    }
    __syncthreads();
  }

  // Clears column k. Returns the worker's entry of row k, which is taken out of the slab.
  INLINE T reflect_from_the_left(const Crew& crew, int k) {
    const int j = crew.lane;
    if (j < k || j >= n) return T{};
    const Products found = products(u.column(k), u.column(j), k + 1, u.packets);
    const Reflector reflector(mailboxes[0], found.squares);
    if (j == k) {
      band[k] = {reflector.length, 0};
      if (config::VECTORS) left_actions[k] = reflector.action(), own_left = reflector.first;
      return T{};
    }
    const T top = u(k, j), factor = -conj(reflector.tau) * reflector.image(top, found.overlap);
    add_multiple(u, j, k + 1, u.column(k), factor * reflector.scale);
    u(k, j) = T{};
    return plus_product(top, factor, reflector.head);
  }

  // Clears the row above `head`. It becomes a column of v, to be multiplied out like any other reflector.
  INLINE void reflect_from_the_right(const Crew& crew, int head, T in_row) {
    const int j = crew.lane;
    T* const tail = &v(0, config::VECTORS ? head : 0);
    if (j < n) tail[j] = j == head ? T{} : conj(in_row);
    if (j == head) mailboxes[1] = conj(in_row);
    __syncthreads();

    // Here a worker takes a row, so that no sum runs across threads.
    Reflector reflector;
    crew.share(0, u.padded_rows(), [&](int i) {
      Products found{};
#pragma unroll 4
      for (int column = head + 1; column < n; ++column) {
        found = {plus_product(found.overlap, u(i, column), tail[column]), plus_abs2(found.squares, tail[column])};
      }
      reflector = Reflector(mailboxes[1], found.squares);
      images(i, 0) = -reflector.tau * plus_product(found.overlap * reflector.scale, u(i, head), reflector.head);
    });
    __syncthreads();

    if (j < head || j >= n) return;
    add_multiple(u, j, head, images.column(0), j == head ? conj(reflector.head) : in_row * reflector.scale);
    if (j != head) return;
    hand_over(u(head, head), mailboxes[0]);
    band[head - 1].beside = reflector.length;
    if (config::VECTORS) right_actions[head] = reflector.action(), own_right = reflector.first;
  }
};
