// The work arrays of this family. Each is contiguous for a matrix, and the block's matrix is `blockIdx.x`.
#pragma once
#include "entry/any_layout.cuh"
#include "spectral/band.cuh"

using ld::spectral::Outcome;
using BandRow = ld::spectral::BandRow<Real>;

// The tensor in that slot has elements of type `Stored`, and the array is of `E`.
template <int SLOT, class E, class Stored = E>
INLINE E* array_of(const Call& call) { return reinterpret_cast<E*>(Tensor<SLOT, Stored>{call}.matrix(blockIdx.x)); }

template <int SLOT> INLINE BandRow* band_of(const Call& call) { return array_of<SLOT, BandRow, Real>(call); }
template <int SLOT> INLINE Outcome& outcome_of(const Call& call) { return *array_of<SLOT, Outcome, int>(call); }
