// Eigenvalues of a Hermitian matrix, and with `config::VECTORS` its eigenvectors, by Householder reduction to a real
// tridiagonal matrix.
#include "spectral/conquer.cuh"
#include "spectral/reflections.cuh"
#include "spectral/transfer.cuh"

enum Slot { A, VALUES, VECTORS, INFO = config::VECTORS ? 3 : 2 };

// Both triangles are kept, so that a worker needs only its own column. Column n is scratch, and -1 becomes Q's first.
struct Reduction {
  const Crew& crew;
  const Slab a;
  const int n;
  const Band band;
  Action* const actions;
  T& mailbox;
  FirstColumn own{};  // of the reflector whose head is in the worker's row

  // Leaves the reflectors in the slab, each a column before its head's. Ends with a barrier.
  INLINE void run() {
    if (crew.leads()) clear_column(a, -1), clear_column(a, n);
    if (crew.lane < n) finish_row(0, a(0, crew.lane));
    __syncthreads();
#pragma unroll 1
    for (int head = 1; head < n; ++head) reflect_both_sides(head);
  }

 private:
  // The column on the diagonal is the next to be cleared.
  INLINE void finish_row(int row, T entry) const {
    a(row, crew.lane) = T{};
    if (crew.lane != row) return;
    band[row] = {real_part(entry), 0};
    if (row + 1 < n) hand_over(a(row + 1, row), mailbox);
  }

  // A = H^H A H from the head's row and column on, as the rank-two update A - u w^H - w u^H.
  INLINE void reflect_both_sides(int head) {
    const int j = crew.lane;
    const bool is_live = j >= head && j < n;
    const Packet<T>* __restrict__ const tail = a.column(head - 1);
    Reflector reflector;
    T top, image{};
    if (is_live) {
      const Products found = products(tail, a.column(j), head + 1, a.packets);
      reflector = Reflector(mailbox, found.squares);
      top = a(head, j);
      image = reflector.tau * conj(reflector.image(top, found.overlap));
    }
    if (j < n) a(j, n) = image;
    __syncthreads();

    // With x = tau A u from above, w = x - (overlap / 2) u. It is never formed, which saves a barrier.
    if (is_live) {
      const Packet<T>* __restrict__ const x = a.column(n);
      const T x_head = a(head, n), along = reflector.image(x_head, products(tail, x, head + 1, a.packets).overlap);
      const Real overlap = real_part(reflector.tau * conj(along));
      const T of_x = -conj(j == head ? reflector.head : a(j, head - 1) * reflector.scale);
      const T of_u = -conj(image) - of_x * overlap, of_tail = of_u * reflector.scale;
      Packet<T>* __restrict__ const column = a.column(j);
#pragma unroll 2
      for (int p = packet_of(head + 1); p < a.packets; ++p) {
        column[p] = plus_multiple(plus_multiple(column[p], x[p], of_x), tail[p], of_tail);
      }
      const bool only_turns_a_phase = reflector.scale == 0 && j == head;  // which leaves the diagonal exactly as it is
      finish_row(head, only_turns_a_phase ? top : plus_product(plus_product(top, x_head, of_x), reflector.head, of_u));
      if (j == head) {
        band[head - 1].beside = reflector.length;
        if (config::VECTORS) actions[head] = reflector.action(), own = reflector.first;
      }
    }
    __syncthreads();
  }
};

KERNEL eigh(const Call call) {
  wait_for_previous_kernel();
  const int n = call.width;
  Crew crew{call};
  const Slab vectors = crew.take_slab(n, n + 2), a{vectors.column(1), vectors.packets};
  const Band band = take_band(crew, n);
  const MergeRoom room(crew.arena, n);
  Real* const sizes = room.keys;
  int* const order = reinterpret_cast<int*>(room.ends);
  Action* const actions = crew.arena.take<Action>(n);
  T* const mailbox = crew.arena.take<T>(1);

  Outcome outcome = load_scaled(crew, a, crew.view<A>(), n, n, call.STORED, sizes);
  Reduction reduction{crew, a, n, band, actions, mailbox[0]};
  reduction.run();
  if (config::VECTORS) multiply_out(crew, n, ReflectorProduct{vectors, actions, reduction.own, 1, n});
  outcome.failed |= !solve_tridiagonal(crew, room, band, n, vectors);

  sort(crew, n, order, [&](int j) { return band[j].diagonal; });
  store_values<VALUES>(crew, n, outcome, [&](int j) { return band[order[j]].diagonal; });
  if (config::VECTORS) {
    store_entries(crew, crew.view<VECTORS>(), n, n, outcome, [&](int i, int j) { return vectors(i, order[j]); });
  }
  report_outcome<INFO>(crew, outcome);
}
