// What the reference kernels that are given reflectors share.
#pragma once
#include "entry/reference.cuh"
#include "householder/householder_reference.cuh"

namespace reference = ld::householder::reference;

// The first `count` reflectors of the block's matrix, in shared memory. Making them ends with a barrier.
template <int PACKED_SLOT, int TAU_SLOT>
struct Reflectors {
  const Work packed;
  T* const tau;

  INLINE Reflectors(const Call& call, Arena& arena, int count)
      : packed(arena.matrix<T>(call.M, count)), tau(arena.take<T>(count)) {
    const View given = own_view<TAU_SLOT>(call);
    for_each_index(count, [&](int k) { tau[k] = given(k, 0); });
    load_matrix(packed, own_view<PACKED_SLOT>(call), call.M, count, call.M);
  }
};
