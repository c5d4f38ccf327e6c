// All that needs PTX or differs between architectures. The tests' emulator supplies its own version of this file.
#ifndef LINALG_DISPATCH_INTRINSICS
#define LINALG_DISPATCH_INTRINSICS

// The threads that a multiprocessor holds on any GPU of this architecture or later.
constexpr int RESIDENT_THREADS = __CUDA_ARCH__ >= 800 ? 1536 : 1024;

extern __shared__ __align__(16) unsigned char dynamic_shared_memory[];

__device__ __forceinline__ unsigned char* shared_memory() { return dynamic_shared_memory; }

// From sm_90 on a kernel is launched to overlap with the end of the one before it in the stream, which hides the gap
// between them. It must call this before it touches global memory.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Starts copying one element from global to shared memory. It passes through no register, so a thread can have a
// whole tile in flight. If not `wanted`, nothing is read and zero is written.
template <class E>
__device__ __forceinline__ void start_copy(E* to, const E* from, bool wanted = true) {
#if __CUDA_ARCH__ >= 800
  const unsigned address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  const int bytes = wanted ? sizeof(E) : 0;
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from), "n"(sizeof(E)), "r"(bytes));
#else
  *to = wanted ? *from : E{};
#endif
}

// Waits for this thread's copies. Other threads see them after the next barrier.
__device__ __forceinline__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// For a counter by which blocks wait for each other. One that reads a count sees all that was written before the count
// was raised, also by the threads that the writer had met at a barrier.
__device__ __forceinline__ void raise_count(int* count) {
  asm volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(count) : "memory");
}

__device__ __forceinline__ int read_count(const int* count) {
  int value;
  asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(count) : "memory");
  return value;
}

// The hardware's estimate of 1 / x: within an ulp for a float, and to about 20 bits for a double. It takes a subnormal
// x, or result, for zero.
__device__ __forceinline__ float rough_reciprocal(float x) {
  float seed;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(seed) : "f"(x));
  return seed;
}

__device__ __forceinline__ double rough_reciprocal(double x) {
  double seed;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(x));
  return seed;
}

// The hardware's estimate of 1 / sqrt(x), for a normal x: within two ulps for a float, and 20 bits or so for a double.
__device__ __forceinline__ float rough_inverse_root(float x) {
  float seed;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(seed) : "f"(x));
  return seed;
}

__device__ __forceinline__ double rough_inverse_root(double x) {
  double seed;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(x));
  return seed;
}

__device__ __forceinline__ int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(0xffffffffu, value);
#else
  for (int distance = 16; distance > 0; distance /= 2) {
    value = max(value, __shfl_xor_sync(0xffffffffu, value, distance));
  }
  return value;
#endif
}

#endif
