// The real tridiagonal or bidiagonal matrix that a reduction leaves, and plane rotations.
#pragma once
#include "spectral/crew.cuh"
#include "spectral/range.cuh"

struct alignas(2 * sizeof(Real)) BandRow {
  Real diagonal, beside;  // the second couples this row to the next
};
using Band = BandRow*;

// In whole packets, so that what follows is aligned.
INLINE Band take_band(Crew& crew, int n) {
  return reinterpret_cast<Band>(crew.arena.take<Packet<T>>(ceil_div(n * sizeof(BandRow), sizeof(Packet<T>))));
}

// It takes columns x and y to c x + s y and c y - s x.
struct alignas(2 * sizeof(Real)) Rotation {
  Real c, s;
};

// The rotation that takes (f, g) to (length, 0). It is exactly the identity if g is zero.
INLINE Rotation rotation_for(Real f, Real g, Real& length) {
  const Real squares = fma(f, f, g * g), inverse = inverse_root(squares);
  const bool is_sound = squares >= LEAST_SQUARES && g != 0;
  length = is_sound ? squares * inverse : f;
  return {is_sound ? f * inverse : 1, is_sound ? g * inverse : 0};
}

// Rotations are real, so they treat a complex number as two real ones.
INLINE void rotate(Packet<Real>& x, Packet<Real>& y, Rotation rotation) {
  const Packet<Real> old_x = x, old_y = y;
  Packet<Real> new_x, new_y;
#pragma unroll
  for (int k = 0; k < Packet<Real>::SIZE; ++k) {
    new_x.values[k] = fma(rotation.c, old_x.values[k], rotation.s * old_y.values[k]);
    new_y.values[k] = fma(-rotation.s, old_x.values[k], rotation.c * old_y.values[k]);
  }
  x = new_x, y = new_y;
}
