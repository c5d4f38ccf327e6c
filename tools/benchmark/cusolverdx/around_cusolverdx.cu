// The least that makes a kernel of cuSolverDx's device functions: copy matrices in, call, and copy the results out.
// The grid covers the batch exactly, and every matrix lies in global memory in the order that the library works in.
#include "config.h"

using namespace config;

enum Form { CHOLESKY, LU_FACTOR, SOLVE, QR_R, QR, EIGH, EIGVALSH, SVD, SVDVALS };

struct Arguments {
  const float* a;
  const float* b;
  float* first;   // the results that are matrices
  float* second;
  float* vector;  // the values, the solution, or the bits of the pivots
  int* info;
};

// Linked in, and only those that the form calls. A name with `_padded` takes a leading dimension after each matrix.
using Leading = const unsigned*;
extern "C" {
__device__ void potrf(float* a, int* info);
__device__ void potrf_padded(float* a, Leading, int* info);
__device__ void getrf_padded(float* a, Leading, int* pivots, int* info);
__device__ void gesv_padded(float* a, Leading, int* pivots, float* b, Leading, int* info);
__device__ void geqrf(float* a, float* tau);
__device__ void geqrf_padded(float* a, Leading, float* tau);
__device__ void ungqr(float* a, const float* tau);
__device__ void ungqr_padded(float* a, Leading, const float* tau);
__device__ void heev(float* a, float* values, float* work, int* info);
__device__ void heev_padded(float* a, Leading, float* values, float* work, int* info);
__device__ void gesvd_padded(float* a, Leading, float* values, float* u, Leading, float* vt, Leading, float* work,
                             int* info);
__device__ void gesvd_values(float* a, float* values, float* work, int* info);
__device__ void gesvd_values_padded(float* a, Leading, float* values, float* work, int* info);
}
static_assert(!BY_THREAD || (FORM != SVD && MATRICES == THREADS), "a thread holds one matrix, and no U or V");
static_assert(PADDED || !(FORM == LU_FACTOR || FORM == SOLVE || FORM == SVD), "declare its dense function first");

#ifdef __CUDACC__
extern __shared__ __align__(16) unsigned char dynamic_shared_memory[];
__device__ __forceinline__ unsigned char* shared_memory() { return dynamic_shared_memory; }
#endif

// A team is the threads that work together: the block, or one thread.
constexpr int TEAM = BY_THREAD ? 1 : THREADS;
constexpr int HELD = BY_THREAD ? 1 : MATRICES;
constexpr int LEADING = N + PADDED;
constexpr int TILE = HELD * N * LEADING;
constexpr bool ALIGNED = LEADING % 4 == 0 && !BY_THREAD;

struct Tiles {
  float *a, *u, *vt, *vector, *work;
  __device__ int* pivots() const { return reinterpret_cast<int*>(work); }
};

struct alignas(16) Four {
  float at[4];
};

__device__ __forceinline__ void meet() {
  if constexpr (!BY_THREAD) __syncthreads();
}

// Unrolled, so that a thread has all its loads in flight at once. Indices are unsigned, so that dividing is a shift.
template <int COUNT, class Visit>
__device__ __forceinline__ void share_out(Visit visit) {
  const unsigned rank = BY_THREAD ? 0 : threadIdx.x;
#pragma unroll
  for (int start = 0; start < COUNT; start += TEAM)
    if (COUNT % TEAM == 0 || start + rank < COUNT) visit(start + rank);
}

__device__ __forceinline__ unsigned place_in_tile(unsigned element) { return element / N * LEADING + element % N; }

__device__ __forceinline__ void copy_in(float* tile, const float* matrices) {
  share_out<HELD * N * N / 4>([&](unsigned word) {
    const Four four = reinterpret_cast<const Four*>(matrices)[word];
    float* to = tile + place_in_tile(4 * word);
    if constexpr (ALIGNED) {
      *reinterpret_cast<Four*>(to) = four;
    } else {
#pragma unroll
      for (int k = 0; k < 4; ++k) to[k] = four.at[k];
    }
  });
}

enum Part { WHOLE, LOWER, UPPER };

template <Part PART = WHOLE>
__device__ __forceinline__ void copy_out(float* matrices, const float* tile) {
  meet();
  share_out<HELD * N * N / 4>([&](unsigned word) {
    const float* from = tile + place_in_tile(4 * word);
    Four four = ALIGNED ? *reinterpret_cast<const Four*>(from) : Four{from[0], from[1], from[2], from[3]};
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const unsigned outer = 4 * word / N % N, inner = 4 * word % N + k;
      const unsigned row = BY_ROWS ? outer : inner, column = BY_ROWS ? inner : outer;
      if ((PART == LOWER && row < column) || (PART == UPPER && row > column)) four.at[k] = 0;
    }
    reinterpret_cast<Four*>(matrices)[word] = four;
  });
}

template <class T>
__device__ __forceinline__ void copy_vectors(T* to, const T* from) {
  share_out<HELD * N>([&](unsigned i) { to[i] = from[i]; });
}

// Calls the function that fits the layout, for those with one matrix.
#define CALL(function, a, ...)                      \
  if constexpr (PADDED)                             \
    function##_padded(a, &leading, __VA_ARGS__);    \
  else                                              \
    function(a, __VA_ARGS__)

__device__ __forceinline__ void work_on(const Arguments& own, const Tiles tiles) {
  const unsigned leading = LEADING, leading_of_b = N;
  copy_in(tiles.a, own.a);
  if constexpr (FORM == SOLVE) copy_vectors(tiles.vector, own.b);
  meet();

  if constexpr (FORM == CHOLESKY) {
    CALL(potrf, tiles.a, own.info);
    copy_out<LOWER>(own.first, tiles.a);
  } else if constexpr (FORM == LU_FACTOR) {
    getrf_padded(tiles.a, &leading, tiles.pivots(), own.info);
    copy_out(own.first, tiles.a);
    copy_vectors(reinterpret_cast<int*>(own.vector), tiles.pivots());
  } else if constexpr (FORM == QR_R || FORM == QR) {
    CALL(geqrf, tiles.a, tiles.vector);
    copy_out<UPPER>(own.second, tiles.a);
    if constexpr (FORM == QR) {
      meet();
      CALL(ungqr, tiles.a, tiles.vector);
      copy_out(own.first, tiles.a);
    }
  } else {
    if constexpr (FORM == SOLVE) {
      gesv_padded(tiles.a, &leading, tiles.pivots(), tiles.vector, &leading_of_b, own.info);
    } else if constexpr (FORM == SVD) {
      gesvd_padded(tiles.a, &leading, tiles.vector, tiles.u, &leading, tiles.vt, &leading, tiles.work, own.info);
      copy_out(own.first, tiles.u);
      copy_out(own.second, tiles.vt);
    } else if constexpr (FORM == SVDVALS) {
      CALL(gesvd_values, tiles.a, tiles.vector, tiles.work, own.info);
    } else {
      CALL(heev, tiles.a, tiles.vector, tiles.work, own.info);
      if constexpr (FORM == EIGH) copy_out(own.first, tiles.a);
    }
    meet();
    copy_vectors(own.vector, tiles.vector);
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) around_cusolverdx(const Arguments all) {
#if __CUDA_ARCH__ >= 900
  // It is launched as our own kernels are, to overlap with the end of the one before it.
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  const size_t matrix = size_t(blockIdx.x) * MATRICES + (BY_THREAD ? threadIdx.x : 0);
  const size_t square = matrix * N * N, line = matrix * N;
  const Arguments own{all.a + square,      all.b + line,      all.first + square,
                      all.second + square, all.vector + line, all.info + matrix};
  if constexpr (BY_THREAD) {
    float a[TILE], vector[N], work[WORKSPACE + N];
    work_on(own, {a, nullptr, nullptr, vector, work});
  } else {
    float* a = reinterpret_cast<float*>(shared_memory());
    float* vector = a + (FORM == SVD ? 3 : 1) * TILE;
    work_on(own, {a, a + TILE, a + 2 * TILE, vector, vector + HELD * N});
  }
}
