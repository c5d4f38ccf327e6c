// The pseudo-inverse V diag(1 / d) U^H, over the singular values above the larger of `atol` and `rtol` times the first.
// That of a wide matrix is the adjoint of its adjoint's.
#include "spectral/bidiagonal.cuh"

enum Slot { A, X, INFO };

// Divides the columns of V by their values, or clears them. As in torch, the comparison is in double precision.
INLINE void weigh_columns(const Crew& crew, const Decomposition& found) {
  const Call& call = crew.call;
  const double atol = __hiloint2double(call.ATOL_HIGH, call.ATOL_LOW);
  const double rtol = __hiloint2double(call.RTOL_HIGH, call.RTOL_LOW);
  crew.share(0, found.n, [&](int j) {
    const Real scaled = found.band[j].diagonal, value = found.outcome.unscaled(scaled);
    const bool counts = value > atol && scaled > rtol * found.singular_value(0);
    scale_column(found.v, j, counts ? 1 / value : 0);
  });
  __syncthreads();
}

KERNEL pinv(const Call call) {
  wait_for_previous_kernel();
  Crew crew{call};
  const bool is_wide = call.rows < call.width;
  const int m = is_wide ? call.width : call.rows, n = is_wide ? call.rows : call.width;
  const View a = crew.view<A>(), x = crew.view<X>();
  const Decomposition found(crew, is_wide ? a.adjoint() : a, call.STORED, m, n, n);

  weigh_columns(crew, found);
  store_entries(crew, is_wide ? x.adjoint() : x, n, m, found.outcome, [&](int i, int j) {
    T sum{};
#pragma unroll 4
    for (int k = 0; k < n; ++k) sum = plus_product(sum, found.v(i, k), conj(found.u(j, k)));
    return sum;
  });
  report_outcome<INFO>(crew, found.outcome);
}
