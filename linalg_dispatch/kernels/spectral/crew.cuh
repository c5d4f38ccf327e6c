// How a block divides its work and its shared memory.
//
// A block takes `call.MATRICES` matrices, at most 32. Each has a team of `call.TEAM` workers for its rows and columns.
// The QR iteration is one chain of dependent steps, which would leave a team idle. So the block's first warp runs it
// for all the matrices at once, a lane each: these lanes are the chasers.
//
// No sum runs across threads, so the results have the same bits for any team.
#pragma once
#include "any_layout.cuh"

constexpr int PACKET = Packet<T>::SIZE;

// A column-major matrix in shared memory, read in packets. Zeros pad its columns to whole packets.
// It has a spare column, numbered -1.
struct Slab {
  Packet<T>* data;
  int packets;  // of a column

  // With an odd pitch, threads that each walk down a column of their own meet in no bank.
  INLINE Packet<T>* column(int j) const { return data + j * (packets | 1); }
  INLINE T& operator()(int i, int j) const { return reinterpret_cast<T*>(column(j))[i]; }
  INLINE int padded_rows() const { return packets * PACKET; }
};

// One matrix's array, interleaved with those of the block's other matrices, so that the chasers meet in no bank.
template <class E>
struct Interleaved {
  E* data;
  int step;

  INLINE E& operator[](int i) const { return data[i * step]; }
  INLINE Interleaved from(int i) const { return {data + i * step, step}; }
};

struct Crew {
  static constexpr int NO_LANE = 1 << 30;  // beyond any index, so that the thread's share of every loop is empty

  const Call& call;
  int place;        // of the thread's matrix in the block
  unsigned matrix;  // in the batch
  int lane;         // in the team
  bool chases;
  Arena arena;  // Take slabs first, and then wider types before narrower ones. specs.py mirrors the sizes.

  INLINE explicit Crew(const Call& call) : call(call) {
    const int worker = static_cast<int>(threadIdx.x) - (config::DIVIDES ? 0 : 32);
    place = worker < 0 ? threadIdx.x : worker / call.TEAM;
    matrix = blockIdx.x * call.MATRICES + place;
    const bool has_matrix = place < call.MATRICES && matrix < call.matrices;
    lane = has_matrix && worker >= 0 ? worker - place * call.TEAM : NO_LANE;
    chases = has_matrix && worker < 0;
  }

  INLINE bool works() const { return lane != NO_LANE; }
  INLINE bool leads() const { return lane == 0; }

  // The team shares out the indices from `first` up to `end`.
  template <class Visit>
  INLINE void share(int first, int end, const Visit& visit) const {
#pragma unroll 1
    for (int i = first + lane; i < end; i += call.TEAM) visit(i);
  }

  // The team shares out a tensor's entries in the order in which they lie in memory, so that its accesses coalesce.
  template <class Visit>
  INLINE void share_entries(const View& tensor, int rows, int columns, const Visit& visit) const {
    const bool by_rows = tensor.across < tensor.down;
    const int lines = by_rows ? rows : columns;
    share(0, by_rows ? columns : rows, [&](int along) {
#pragma unroll 2
      for (int line = 0; line < lines; ++line) visit(by_rows ? line : along, by_rows ? along : line);
    });
  }

  INLINE Slab take_slab(int rows, int columns) {
    const int packets = ceil_div(rows, PACKET), pitch = packets | 1, each = pitch * (columns + 1) | 1;
    return {arena.take<Packet<T>>(each * call.MATRICES) + each * place + pitch, packets};
  }

  template <class E>
  INLINE Interleaved<E> take(int count) { return {arena.take<E>(count * call.MATRICES) + place, call.MATRICES}; }

  template <class E>
  INLINE E* take_own(int count) { return arena.take<E>(count * call.MATRICES) + count * place; }

  template <int SLOT>
  INLINE View view() const { return view_of<SLOT>(call, matrix); }
};
