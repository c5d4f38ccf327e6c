// What a generated program works within: its problem, its memory, and the transfers to and from its tensors.
//
// A warp takes a round of consecutive problems, one for each of its teams. It moves their operands and results together,
// through shared memory, so that neighbouring lanes touch neighbouring addresses. Warps never wait for each other, so
// one's transfers overlap the others' arithmetic.
#pragma once
#include "fusion/calling.cuh"
#include "fusion/maths.cuh"

#include "config.h"  // generated, with the sizes of all that follows: see emitting.py

using ld::fusion::Byte;
using ld::fusion::Long;

constexpr int TEAM = config::TEAM, SEATS = 32 / TEAM, WARPS = config::THREADS / 32;

struct Arguments {
  void* data[config::TENSORS];  // the operands, then the results
  Byte* workspace;              // a ticket, and then a part for each warp of the grid
  int* alarm;                   // a word of host memory to set if a check fails, or null
  int* failures;                // for each problem, its first failure or 0; or null
  Offset batch;
  Offset strides[config::STRIDES];
};

// An array whose elements lie STEP apart.
template <class E, int STEP>
struct Spaced {
  E* first;

  INLINE E& operator[](int i) const { return first[i * STEP]; }
};

// cp.async moves no less than four bytes.
template <class E>
INLINE void start_load(E* to, const E* from) {
  if constexpr (sizeof(E) < 4) *to = *from;
  else start_copy(to, from);
}

struct Frame {
  const Arguments& arguments;
  const int lane = threadIdx.x % 32, seat = lane / TEAM, rank = lane % TEAM;
  Byte* const shared = shared_memory() + config::BLOCK_BYTES + threadIdx.x / 32 * config::WARP_BYTES;
  Byte* const workspace = part_of(blockIdx.x * Offset{WARPS} + threadIdx.x / 32);
  Offset first = 0;       // of the round's problems
  int count = 0;          // of those that exist. The other seats repeat the last of them, and store nothing.
  bool is_first = true;   // round

  INLINE Byte* part_of(Offset warp) const { return arguments.workspace + 16 + warp * config::WORKSPACE_BYTES; }
  INLINE Offset problem_at(int place) const { return min(first + place, arguments.batch - 1); }
  INLINE Offset problem() const { return problem_at(seat); }
  INLINE bool has_problem() const { return seat < count; }

  template <class E> INLINE E* tensor(int slot) const { return static_cast<E*>(arguments.data[slot]); }

  // An array in shared memory has a row for each seat. Its pitch is odd, which puts them in different banks.
  template <class E> INLINE E* rows(int offset) const { return reinterpret_cast<E*>(shared + offset); }

  template <int BYTES>
  INLINE ld::fusion::Scratch<BYTES> scratch(int offset) const { return {shared + offset + seat * BYTES}; }

  // One in the workspace has the same element of all the seats side by side, so that their accesses coalesce.
  template <class E, int SIZE>
  INLINE auto in_workspace(int offset) const {
    E* const all = reinterpret_cast<E*>(workspace + offset);
    if constexpr (TEAM == 1) return Spaced<E, 32>{all + seat};
    else return all + seat * SIZE;
  }

  // The lanes share out the SIZE elements of each of the round's problems.
  template <int SIZE, int UNROLL = 8, class Visit>
  INLINE void for_each_element(const Visit& visit) const {
    constexpr int ALL = SEATS * SIZE;
#pragma unroll UNROLL
    for (unsigned start = 0; start < ALL; start += 32) {
      if (ALL % 32 == 0 || start + lane < ALL) visit(start + lane);
    }
  }

  // Where element `at` of the round lies among the rows.
  template <int SIZE> INLINE static unsigned in_rows(unsigned at) { return at + at / SIZE * (1 - SIZE % 2); }

  // For problems that are contiguous. Most often the round is too, and then an address is a constant past the first.
  template <class E, int SIZE>
  INLINE void load(int slot, int stride_at, int offset) const {
    const Offset stride = arguments.strides[stride_at];
    if (stride == SIZE && count == SEATS) {
      const E* const from = tensor<E>(slot) + first * SIZE;
      for_each_element<SIZE, 32>([&](unsigned at) { start_load(rows<E>(offset) + in_rows<SIZE>(at), from + at); });
    } else {
      for_each_element<SIZE, 1>([&](unsigned at) {
        start_load(rows<E>(offset) + in_rows<SIZE>(at), tensor<E>(slot) + problem_at(at / SIZE) * stride + at % SIZE);
      });
    }
  }

  template <class E, int SIZE>
  INLINE void store(int slot, int offset) const {
    E* const to = tensor<E>(slot) + first * SIZE;
    for_each_element<SIZE, 16>([&](unsigned at) {
      if (at < count * SIZE) to[at] = rows<E>(offset)[in_rows<SIZE>(at)];
    });
  }

  // Adds the round's arrays, in the order of its problems, to the warp's running sums. `entry(seat, i)` reads them.
  template <class E, int SIZE, class Entry>
  INLINE void add_up(int sums_offset, const Entry& entry) const {
    E* const sums = reinterpret_cast<E*>(workspace + sums_offset);
    for (int i = lane; i < SIZE; i += 32) {
      E sum{};
      for (int place = 0; place < count; ++place) sum = sum + entry(place, i);
      sums[i] = is_first ? sum : sums[i] + sum;
    }
  }

  // Of a problem's failures, the first counts. The word holds the number of the check above its `info`.
  INLINE static void check(int& failure, int number, int info) {
    if (failure == 0 && info != 0) failure = (number + 1) << 8 | (info & 0xff);
  }

  INLINE void report(int failure) const {
    if (rank != 0 || !has_problem()) return;
    if (arguments.failures) arguments.failures[problem()] = failure;
    if (arguments.alarm && failure) *arguments.alarm = 1;
  }
};

// Sums over the whole batch. A block first adds up its warps' sums, in the part of its first warp.
template <class E, int SIZE>
INLINE void add_warps(const Frame& frame, int offset) {
  const auto sums_of = [&](int warp) { return reinterpret_cast<E*>(frame.part_of(blockIdx.x * Offset{WARPS} + warp) + offset); };
  for (int i = threadIdx.x; WARPS > 1 && i < SIZE; i += config::THREADS) {
    E sum = sums_of(0)[i];
    for (int warp = 1; warp < WARPS; ++warp) sum = sum + sums_of(warp)[i];
    sums_of(0)[i] = sum;
  }
}

// Whether all the other blocks have finished, and their sums can be read.
INLINE bool is_last_block(const Frame& frame) {
  __threadfence();
  __syncthreads();
  int* const ticket = reinterpret_cast<int*>(frame.arguments.workspace);
  const bool is_last = !__syncthreads_and(threadIdx.x != 0 || atomicAdd(ticket, 1) != static_cast<int>(gridDim.x) - 1);
  __threadfence();
  return is_last;
}

// The last block adds up all the blocks' in their order, so the bits do not depend on which block that is.
template <class E, int SIZE>
INLINE void add_blocks(const Frame& frame, int slot, int offset) {
  for (int i = threadIdx.x; i < SIZE; i += config::THREADS) {
    E sum{};
#pragma unroll 16
    for (unsigned block = 0; block < gridDim.x; ++block) {
      sum = sum + reinterpret_cast<const E*>(frame.part_of(block * Offset{WARPS}) + offset)[i];
    }
    frame.tensor<E>(slot)[i] = sum;
  }
}
