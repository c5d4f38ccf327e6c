// Eigenvalues alone, of the triangle that `call.UPPER` names; or with `config::SINGULAR` singular values.
//
// The warp reduces its matrices to bands a few at a time, with `config::TEAM` lanes for each. Then every lane iterates
// on a band of its own. The values of a conjugate are the same, so conjugation is left out throughout.
#include "serial_spectral/columns.cuh"
#include "serial_spectral/lanes_io.cuh"
#include "serial_spectral/root_free.cuh"
#include "serial_spectral/singular.cuh"

enum Slot { A, VALUES, INFO };
constexpr bool SINGULAR = config::SINGULAR;
constexpr int TEAM = config::TEAM, TEAMS = 32 / TEAM;
using Matrix = Columns<T, N, TEAM>;

// shapes.py mirrors its size.
struct Memory {
  // An odd pitch, and an odd multiple of the team between matrices, give each lane's column a bank of its own.
  static constexpr int STAGE = (N * (N + 1) / TEAM | 1) * TEAM;

  union {  // the first is the larger
    T stages[TEAMS][STAGE];
    Matrix::Scratch scratch[TEAMS];
  };
  Real d[N * config::MATRICES], e[N * config::MATRICES];

  INLINE T& staged(int team, int i, int j) { return stages[team][j * (N + 1) + i]; }
  INLINE static Line<Real> line(Real* all, int matrix) { return {all + matrix, config::MATRICES}; }
};

// Copies a matrix for each team, from lane `first`'s on, with zeros around it. The whole warp moves one after the
// other, in the order of memory. Ends with a barrier.
INLINE void stage(Memory& memory, const View& a, int rows, int columns, int first) {
  constexpr int LINES = 32 / N;  // at a time. A line is a row or a column, whichever is contiguous.
  const bool by_rows = a.across < a.down;
  const int along = threadIdx.x % N, line = threadIdx.x / N, i = by_rows ? line : along, j = by_rows ? along : line;
  const int first_line = !SINGULAR && by_rows ? along : 0;
  const int lines = along >= (by_rows ? columns : rows) ? 0 : by_rows ? rows : SINGULAR ? columns : along + 1;
  const Offset step = LINES * (by_rows ? a.down : a.across);
#pragma unroll 2
  for (int team = 0; team < TEAMS; ++team) {
    const T* from = Lanes::data_of(a, first + team) + i * a.down + j * a.across;
    T* to = &memory.staged(team, i, j);
#pragma unroll
    for (int k = 0; k < N; k += LINES, from += step, to += LINES * (by_rows ? 1 : N + 1)) {
      start_copy(to, from, line + k >= first_line && line + k < lines);
    }
  }
  finish_copies();
  __syncwarp();
}

// Fills the team's registers, in the range of spectral/range.cuh. Ends with a barrier.
INLINE Outcome take(Matrix& matrix, Memory& memory, int team, bool negated) {
  Real largest = 0;
  T nan_unless_finite{};
#pragma unroll
  for (int k = 0; k < Matrix::OWN * N; ++k) {
    const int i = k % N, j = k / N * TEAM + matrix.lane;
    const bool is_mirrored = !SINGULAR && i < j;
    const T stored = is_mirrored ? memory.staged(team, j, i) : memory.staged(team, i, j);
    const T entry = !SINGULAR && i == j ? from_real<T>(real_part(stored)) : is_mirrored ? conj(stored) : stored;
    largest = fmax(largest, largest_part(entry)), nan_unless_finite = plus_product(nan_unless_finite, entry, T{});
    matrix.a[k / N][i] = entry;
  }
  const Real infinity = __int_as_float(0x7f800000);
  if (!is_zero(nan_unless_finite)) largest = infinity;
  largest = over_lanes(largest, TEAM, [](Real x, Real y) { return fmax(x, y); });

  // A matrix that is not finite stays so. No loop of the reduction depends on it, and it gets no iteration.
  const Scaling<Real> scaling(largest, largest < infinity);
  const Real first = negated ? -scaling.first : scaling.first;
#pragma unroll
  for (int k = 0; k < Matrix::OWN * N; ++k) matrix.a[k / N][k % N] = matrix.a[k / N][k % N] * first * scaling.second;
  __syncwarp();
  return scaling.outcome;
}

// In order, by exchanges of neighbours, in which no lane branches.
INLINE void store_values(const Lanes& lanes, Line<Real> d, int n, Outcome outcome) {
  constexpr Real SIGN = SINGULAR ? -1 : 1;
  Real keys[N];
#pragma unroll
  for (int j = 0; j < N; ++j) keys[j] = j < n ? SIGN * d[j] : BEYOND_ALL<Real>;
#pragma unroll 1
  for (int round = 0; round < n; round += 2) {
#pragma unroll
    for (int k = 0; k < N - 1; ++k) {
      const int j = 2 * k % (N - 1);  // the even ones, and then the odd
      const Real x = keys[j], y = keys[j + 1];
      keys[j] = fmin(x, y), keys[j + 1] = fmax(x, y);
    }
  }
  const Tensor<VALUES, Real> values{lanes.call};
  Real* const own = values.matrix(lanes.matrix);
#pragma unroll
  for (int j = 0; j < N; ++j) {
    if (j < n) own[values.row(j)] = outcome.unscaled(SIGN * keys[j]);
  }
}

KERNEL values_serial(const Call call) {
  wait_for_previous_kernel();
  const Lanes lanes{call};
  Memory& memory = *reinterpret_cast<Memory*>(shared_memory());
  const int m = max(call.rows, call.width), n = min(call.rows, call.width), team = lanes.lane / TEAM;
  const View stored = view_of<A>(call, lanes.matrix);
  const View a = call.UPPER || call.rows < call.width ? stored.transposed() : View(stored);

  Outcome outcome{};
#pragma unroll 1
  for (int first = 0; first < lanes.matrices; first += TEAMS) {
    stage(memory, a, m, n, first);
    Matrix matrix{memory.scratch[team], Memory::line(memory.d, first + team), Memory::line(memory.e, first + team)};
    const Outcome found = take(matrix, memory, team, a.negated);
    matrix.reduce<!SINGULAR>(m, n);

    const int source = lanes.lane % TEAMS * TEAM;
    const Outcome own{shuffle(found.exponent, source, 32), shuffle<int>(found.failed, source, 32) != 0};
    if (lanes.lane >= first) outcome = own;
  }
  if (lanes.lane >= lanes.matrices) return;

  const Line<Real> d = Memory::line(memory.d, lanes.lane), e = Memory::line(memory.e, lanes.lane);
  if (!outcome.failed) {
    if constexpr (SINGULAR) outcome.failed = !BidiagonalIteration<false, T, N>{d, e}.run(n);
    else outcome.failed = !RootFreeIteration<Real>{d, e}.run(n);
  }
  store_values(lanes, d, n, outcome);
  lanes.report<INFO>(outcome);
}
