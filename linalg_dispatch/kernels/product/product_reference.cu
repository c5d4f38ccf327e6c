// The reference kernel of product.cu. A thread takes an entry, and reads its operands from global memory.
#include "entry/reference.cuh"

enum Slot { A, B, RESULT };

KERNEL product_reference(const Call call) {
  wait_for_previous_kernel();
  const View a = own_view<A>(call), b = own_view<B>(call);
  store_matrix(own_view<RESULT>(call), call.M, call.N, [&](int i, int j) {
    const bool is_kept = j - i >= call.LOWEST_DIAGONAL && j - i <= call.HIGHEST_DIAGONAL;
    if (!is_kept && !call.MIRRORED) return T{};
    const int row = is_kept ? i : j, column = is_kept ? j : i;
    T sum{};
#pragma unroll 4
    for (int k = 0; k < call.INNER; ++k) sum = plus_product(sum, a(row, k), b(k, column));
    sum = sum * (call.TWICE_THE_SCALE / Real{2});
    return is_kept ? sum : conj(sum);
  });
}
