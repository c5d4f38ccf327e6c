// Singular values, and with `config::VECTORS` the singular vectors. A wide matrix is decomposed as its adjoint, and
// then U and V change places.
#include "spectral/bidiagonal.cuh"

enum Slot { A, U, VALUES = config::VECTORS ? 2 : 1, VH, INFO = config::VECTORS ? 4 : 2 };

KERNEL svd(const Call call) {
  wait_for_previous_kernel();
  Crew crew{call};
  const bool is_wide = call.rows < call.width;
  const int m = is_wide ? call.width : call.rows, n = is_wide ? call.rows : call.width;
  const int u_columns = call.FULL ? m : n;
  const View a = crew.view<A>();
  const Decomposition found(crew, is_wide ? a.adjoint() : a, WHOLE, m, n, u_columns);

  store_values<VALUES>(crew, n, found.outcome, [&](int rank) { return found.singular_value(rank); });
  if (config::VECTORS) {
    const auto u = [&] { return crew.view<U>(); };  // a choice between stored views would put both in local memory
    const auto v = [&] { return crew.view<VH>().adjoint(); };
    store_entries(crew, is_wide ? v() : u(), m, u_columns, found.outcome,
                  [&](int i, int j) { return found.u(i, j < n ? found.order()[j] : j); });
    store_entries(crew, is_wide ? u() : v(), n, n, found.outcome,
                  [&](int i, int j) { return found.v(i, found.order()[j]); });
  }
  report_outcome<INFO>(crew, found.outcome);
}
