// The middle factor of a gradient of eigh or svd, at any size. ops/middle_factor.py has the formula and its terms.
//
// Each row of the block's threads takes a matrix, so that tiny ones still fill a warp. The blocks along y share out
// bands of a large one's rows. Entries are independent, and an operand's second reading hits the cache, so nothing
// passes through shared memory.
#include "entry/any_layout.cuh"

enum Slot { LEFT_TURN, RIGHT_TURN, VALUES, WEIGHTS, LEFT_READ, RIGHT_READ, MIDDLE };

template <int SLOT>
INLINE Real real_at(const Call& call, unsigned matrix, int i) {
  const Real stored = Tensor<SLOT, Real>{call}.element(matrix, i);
  return call.NEGATED >> SLOT & 1 ? -stored : stored;
}

// A value, its gradient, and which of its vectors the loss reads.
struct Value {
  Real value, weight;
  bool reads_left, reads_right;
};

INLINE Value value_at(const Call& call, unsigned matrix, int i) {
  const Real value = real_at<VALUES>(call, matrix, i);
  const Real weight = call.HAS_WEIGHTS ? real_at<WEIGHTS>(call, matrix, i) : Real(0);
  const bool weighs_a_zero = !call.IS_HERMITIAN && value == 0 && weight != 0;
  const bool reads_left = call.HAS_LEFT && Tensor<LEFT_READ, bool>{call}.element(matrix, i);
  const bool reads_right = call.HAS_RIGHT && Tensor<RIGHT_READ, bool>{call}.element(matrix, i);
  return {value, weight, reads_left || weighs_a_zero, reads_right || weighs_a_zero};
}

// The rule of ops/ties.py.
INLINE bool is_idle(const Value& first, const Value& second, bool all_are_tied) {
  const bool is_read = first.reads_left || first.reads_right || second.reads_left || second.reads_right;
  return !is_read && first.weight == second.weight && !(all_are_tied && first.weight != 0);
}

template <class E>
INLINE E from_parts(Real re, Real im) {
  if constexpr (IS_COMPLEX<E>) return {re, im};
  else return re;
}

// A true division of each part: the reciprocal of a tiny gap can overflow where the quotient does not.
INLINE T over(T numerator, Real divisor) {
  return from_parts<T>(real_part(numerator) / divisor, imag_part(numerator) / divisor);
}

// Only the phase between u and v counts, and it takes both to read that.
INLINE T on_diagonal(const Call& call, const Value& own, T apart) {
  const bool is_spared = own.value == 0 && !(own.reads_left && own.reads_right);
  const bool has_phase = IS_COMPLEX<T> && !call.IS_HERMITIAN && !is_spared;
  return from_parts<T>(own.weight, has_phase ? imag_part(apart) / (2 * own.value) : Real(0));
}

KERNEL middle_factor(const Call call) {
  wait_for_previous_kernel();
  const unsigned matrix = blockIdx.x * blockDim.y + threadIdx.y;
  if (matrix >= call.matrices) return;
  const int n = static_cast<int>(call.rows);
  const View left = view_of<LEFT_TURN>(call, matrix), right = view_of<RIGHT_TURN>(call, matrix);
  const View middle = view_of<MIDDLE>(call, matrix);
  const bool all_are_tied = real_at<VALUES>(call, matrix, 0) == real_at<VALUES>(call, matrix, n - 1);
  const auto turn = [&](const View& side, bool is_given, int i, int j) { return is_given ? side(i, j) : T{}; };

  const auto entry = [&](int i, int j) {
    const Value of_row = value_at(call, matrix, i), of_column = value_at(call, matrix, j);
    const T u = turn(left, call.HAS_LEFT, i, j), v = turn(right, call.HAS_RIGHT, i, j);
    if (i == j) return on_diagonal(call, of_row, u - v);
    if (is_idle(of_row, of_column, all_are_tied)) return T{};
    const T u_across = turn(left, call.HAS_LEFT, j, i), v_across = turn(right, call.HAS_RIGHT, j, i);
    const T by_gap = over(u + v - conj(u_across + v_across), 2 * (of_column.value - of_row.value));
    if (call.IS_HERMITIAN) return by_gap;
    return by_gap + over(u - v - conj(u_across - v_across), 2 * (of_column.value + of_row.value));
  };

#pragma unroll 1
  for (int top = blockIdx.y * call.BAND; top < n; top += gridDim.y * call.BAND) {
    in_order_of(middle, min(call.BAND, n - top), n, [&](int i, int j) { middle.at(top + i, j) = entry(top + i, j); });
  }
}
