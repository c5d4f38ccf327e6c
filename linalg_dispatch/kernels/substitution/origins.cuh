// From LAPACK's row swaps to a permutation. A position's origin is the row of B that the swaps bring there.
#pragma once
#include "include/team.cuh"

namespace ld::substitution {

template <int N>
struct Permutation {
  alignas(16) int pivots[N];  // from 0
  int origin[N];
};

// For a team, and an order that it is compiled for.
//
//   given    in: `given(k)` is pivot k, counted from 1
//   shared   out: the permutation. A barrier must follow.
//
// Returns whether all pivots are in range. One that is not swaps nothing, so that no access goes astray.
template <int N, class Team, class Pivots>
INLINE bool find_origins(const Team& team, const Pivots& given, Permutation<N>& shared) {
  constexpr int ROUNDS = ceil_div(N, Team::SIZE);
  bool in_range = true;
#pragma unroll
  for (int round = 0; round < ROUNDS; ++round) {
    const int k = min(round * Team::SIZE + team.rank, N - 1);
    const unsigned other = static_cast<unsigned>(given(k)) - 1;
    in_range = in_range && other < N;
    if (round * Team::SIZE + team.rank < N) shared.pivots[k] = other < N ? other : k;
  }
  in_range = team.all(in_range);

  // Each thread undoes the swaps for its own rows. Applying them to a vector would be a chain of dependent accesses.
#pragma unroll
  for (int round = 0; round < ROUNDS; ++round) {
    const int position = round * Team::SIZE + team.rank;
    if (position >= N) break;
    int row = position;
#pragma unroll 16
    for (int k = N - 1; k >= 0; --k) row = row == k ? shared.pivots[k] : row == shared.pivots[k] ? k : row;
    shared.origin[position] = row;
  }
  return in_range;
}

// The same for a block, and any order. Both arrays are in shared memory. Ends with a barrier.
template <class Pivots>
INLINE bool find_origins(unsigned n, const Pivots& given, int* pivots, int* origin) {
  bool in_range = true;
  for (unsigned k = threadIdx.x; k < n; k += blockDim.x) {
    const unsigned other = static_cast<unsigned>(given(k)) - 1;
    in_range = in_range && other < n;
    pivots[k] = other < n ? other : k;
    origin[k] = k;
  }
  if (blockDim.y == 1) {
    in_range = __syncthreads_and(in_range);
  } else {  // each row of the block is a part of a warp, with pivots of its own
    in_range = over_lanes(int{in_range}, blockDim.x, [](int a, int b) { return a & b; });
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    int other = pivots[0];
#pragma unroll 4
    for (unsigned k = 0; k < n; ++k) {
      const int next = pivots[min(k + 1, n - 1)];  // read ahead, so that a swap waits for one access and not two
      const int here = origin[k], there = origin[other];
      origin[k] = there;
      origin[other] = here;
      other = next;
    }
  }
  __syncthreads();
  return in_range;
}

}  // namespace ld::substitution
