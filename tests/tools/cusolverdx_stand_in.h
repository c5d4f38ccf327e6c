// In place of cuSolverDx on the emulator. Each function traps unless its operands lie as the library's manual says,
// and then writes what the test has worked out, in the same way.
extern "C" {
[[gnu::externally_visible]] const float* tables[5];  // the test fills it
}
enum Table { GIVEN, GIVEN_B, FIRST, SECOND, VECTOR };  // matrices are by rows

template <class Visit>
static void for_each_entry(int per_matrix, Visit visit) {
  if (!BY_THREAD && threadIdx.x != THREADS / 2) return;
  const int first = blockIdx.x * MATRICES + (BY_THREAD ? threadIdx.x : 0);
  for (int i = 0; i < HELD * per_matrix; ++i) visit(i / per_matrix, i % per_matrix, first * per_matrix + i);
}

static void transfer(float& held, float known, bool writes) {
  if (writes) held = known;
  else if (held != known) __trap();
}

static void matrices(float* tile, unsigned leading, Table table, bool writes = true) {
  for_each_entry(N * N, [&](int matrix, int entry, int index) {
    const int row = entry / N, column = entry % N, place = BY_ROWS ? row * leading + column : column * leading + row;
    transfer(tile[matrix * N * leading + place], tables[table][index], writes);
  });
}

static void vectors(void* held, Table table, bool writes = true) {
  for_each_entry(N, [&](int matrix, int entry, int index) {
    transfer(static_cast<float*>(held)[matrix * N + entry], tables[table][index], writes);
  });
}

static void decompose(float* a, unsigned leading, Table result, void* vector, float* work = nullptr) {
  matrices(a, leading, GIVEN, false);
  matrices(a, leading, result);
  if (vector) vectors(vector, VECTOR);
  for (int i = 0; work && i < WORKSPACE; ++i) work[i] = 0;
}

void potrf(float* a, int*) { decompose(a, N, FIRST, nullptr); }
void potrf_padded(float* a, Leading lda, int*) { decompose(a, *lda, FIRST, nullptr); }
void getrf_padded(float* a, Leading lda, int* pivots, int*) { decompose(a, *lda, FIRST, pivots); }
void geqrf(float* a, float*) { decompose(a, N, SECOND, nullptr); }
void geqrf_padded(float* a, Leading lda, float*) { decompose(a, *lda, SECOND, nullptr); }
void ungqr(float* a, const float*) { matrices(a, N, FIRST); }
void ungqr_padded(float* a, Leading lda, const float*) { matrices(a, *lda, FIRST); }
void heev(float* a, float* values, float* work, int*) { decompose(a, N, FIRST, values, work); }
void heev_padded(float* a, Leading lda, float* values, float* work, int*) { decompose(a, *lda, FIRST, values, work); }
void gesvd_values(float* a, float* values, float* work, int* info) { heev(a, values, work, info); }
void gesvd_values_padded(float* a, Leading lda, float* values, float* work, int* info) {
  heev_padded(a, lda, values, work, info);
}
void gesv_padded(float* a, Leading lda, int* pivots, float* b, Leading ldb, int*) {
  if (*ldb != N) __trap();
  vectors(b, GIVEN_B, false);
  decompose(a, *lda, GIVEN, b);
  vectors(pivots, GIVEN_B);
}
void gesvd_padded(float* a, Leading lda, float* values, float* u, Leading ldu, float* vt, Leading ldvt, float* work,
                  int*) {
  decompose(a, *lda, GIVEN, values, work);
  matrices(u, *ldu, FIRST);
  matrices(vt, *ldvt, SECOND);
}
