// Runs a CUDA kernel on the CPU: each thread is a fiber that yields at barriers and warp operations.
//
// It is harsher than a GPU, to bring faults out. Shared memory starts as NaN, an asynchronous copy lands only when
// waited for, a warp runs as far ahead of the others as barriers allow, and threads run in either order.
#pragma once
#define LINALG_DISPATCH_INTRINSICS  // this file replaces intrinsics.cuh

#include <stdlib.h>
#include <string.h>

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct Dim3 { unsigned x, y; };
static Dim3 threadIdx, blockIdx, blockDim, gridDim;
static unsigned thread_at, block_size;  // counted through all the rows of the block

namespace emulator {

enum Status { OK, DEADLOCK, SHARED_OVERRUN, MISALIGNED, TRAP };
constexpr int MAX_THREADS = 1024, STACK_BYTES = 1 << 17, GUARD_BYTES = 4096;

struct Barrier { unsigned waiting, generation; };
struct Copy { void* to; const void* from; unsigned bytes; };
struct Thread {
  void* stack_pointer;
  bool done;
  unsigned exchanges, copy_count, copy_room;
  Copy* copies;
  const Barrier* barrier;  // the last that it came to
  unsigned generation;     // of that barrier, at the time

  // The scheduler asks this, since resuming a thread only to have it look would take most of the time.
  bool can_go_on() const { return !done && (!barrier || barrier->generation != generation); }
};

static Thread threads[MAX_THREADS];
static Barrier warp_barriers[MAX_THREADS / 32], block_barrier;
static unsigned long long posted[2][MAX_THREADS];
static void* scheduler;
static unsigned char* shared;
static unsigned shared_bytes;
static Status status;

// Saves the registers that a callee must keep, and continues on another stack. ucontext is thirty times slower.
#if defined(__x86_64__)
constexpr int SAVED_WORDS = 6, FRAME_WORDS = 8;
__attribute__((naked, noinline)) static void switch_to(void** /*save*/, void* /*resume*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi); mov %rsi, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}
#else
#error "the emulator needs x86-64"
#endif

static void yield() { switch_to(&threads[thread_at].stack_pointer, scheduler); }

__attribute__((noipa)) static void arrive(Barrier& barrier, unsigned expected) {
  threads[thread_at].barrier = &barrier;
  threads[thread_at].generation = barrier.generation;
  if (++barrier.waiting == expected) barrier = {0, barrier.generation + 1};
  yield();  // the last to arrive too, so that the order of threads alone decides who goes on first
}

// Every lane posts a value. Two boards in turn, since a fast lane may post again before a slow one has read.
template <class E>
static const unsigned long long* exchange(E value) {
  unsigned long long* board = posted[threads[thread_at].exchanges++ % 2];
  memcpy(&board[thread_at], &value, sizeof value);
  arrive(warp_barriers[thread_at / 32], 32);
  return board + thread_at / 32 * 32;
}

template <class To, class From>
static To bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace emulator

// ---- CUDA's own functions

static void __syncthreads() { emulator::arrive(emulator::block_barrier, block_size); }
static void __syncwarp() { emulator::arrive(emulator::warp_barriers[thread_at / 32], 32); }

template <class E>
static E __shfl_sync(unsigned, E value, int lane, int width) {
  return emulator::bits_as<E>(emulator::exchange(value)[thread_at % 32 / width * width + lane % width]);
}
template <class E>
static E __shfl_xor_sync(unsigned, E value, int distance) {
  return emulator::bits_as<E>(emulator::exchange(value)[thread_at % 32 ^ distance]);
}

static unsigned __ballot_sync(unsigned, bool vote) {
  const unsigned long long* board = emulator::exchange(vote);
  unsigned votes = 0;
  for (int lane = 0; lane < 32; ++lane) votes |= unsigned{emulator::bits_as<bool>(board[lane])} << lane;
  return votes;
}

static bool __syncthreads_and(bool vote) {
  static bool votes[emulator::MAX_THREADS];
  votes[thread_at] = vote;
  __syncthreads();
  const bool all = !memchr(votes, false, block_size);
  __syncthreads();
  return all;
}

static void __threadfence() {}
static int atomicAdd(int* word, int amount) { return (*word += amount) - amount; }
static void __trap() {
  emulator::status = emulator::TRAP;
  emulator::arrive(emulator::block_barrier, 0);  // which never opens
}

template <class E> static E min(E a, E b) { return a < b ? a : b; }
template <class E> static E max(E a, E b) { return a > b ? a : b; }

static int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
static int __float_as_int(float x) { return emulator::bits_as<int>(x); }
static float __int_as_float(int x) { return emulator::bits_as<float>(x); }
static int __double2loint(double x) { return emulator::bits_as<int>(x); }
static int __double2hiint(double x) { return static_cast<int>(emulator::bits_as<long long>(x) >> 32); }
static double __hiloint2double(unsigned high, unsigned low) {
  return emulator::bits_as<double>(static_cast<unsigned long long>(high) << 32 | low);
}

#define MATH(name, parameters, ...)                                                       \
  static inline float name parameters(float) { return __builtin_##name##f(__VA_ARGS__); } \
  static inline double name parameters(double) { return __builtin_##name(__VA_ARGS__); }
#define ONE(R) (R x)
#define TWO(R) (R x, R y)
#define THREE(R) (R x, R y, R z)
#define SCALED(R) (R x, int exponent)
MATH(fabs, ONE, x) MATH(sqrt, ONE, x) MATH(log, ONE, x) MATH(fmax, TWO, x, y) MATH(copysign, TWO, x, y)
MATH(fmin, TWO, x, y) MATH(fma, THREE, x, y, z) MATH(ldexp, SCALED, x, exponent)
MATH(exp, ONE, x) MATH(expm1, ONE, x) MATH(log1p, ONE, x) MATH(pow, TWO, x, y)
MATH(sin, ONE, x) MATH(cos, ONE, x) MATH(tan, ONE, x) MATH(asin, ONE, x) MATH(acos, ONE, x) MATH(atan, ONE, x)
MATH(sinh, ONE, x) MATH(cosh, ONE, x) MATH(tanh, ONE, x) MATH(asinh, ONE, x) MATH(acosh, ONE, x) MATH(atanh, ONE, x)
MATH(erf, ONE, x) MATH(erfc, ONE, x) MATH(exp2, ONE, x) MATH(log2, ONE, x) MATH(log10, ONE, x) MATH(lgamma, ONE, x)
MATH(floor, ONE, x) MATH(ceil, ONE, x) MATH(trunc, ONE, x) MATH(rint, ONE, x)
MATH(atan2, TWO, x, y) MATH(hypot, TWO, x, y) MATH(fmod, TWO, x, y)
static inline void sincos(float x, float* sine, float* cosine) { __builtin_sincosf(x, sine, cosine); }
static inline void sincos(double x, double* sine, double* cosine) { __builtin_sincos(x, sine, cosine); }
#undef ONE
#undef TWO
#undef THREE
#undef SCALED

// ---- intrinsics.cuh

constexpr int RESIDENT_THREADS = 2048;

static unsigned char* shared_memory() { return emulator::shared; }
static void wait_for_previous_kernel() {}

template <class E>
static void start_copy(E* to, const E* from, bool wanted = true) {
  using namespace emulator;
  Thread& thread = threads[thread_at];
  if (thread.copy_count == thread.copy_room) {
    thread.copy_room = 2 * thread.copy_room + 32;
    thread.copies = static_cast<Copy*>(realloc(thread.copies, thread.copy_room * sizeof(Copy)));
  }
  if (reinterpret_cast<size_t>(to) % sizeof(E) || (wanted && reinterpret_cast<size_t>(from) % sizeof(E))) {
    status = MISALIGNED;
  }
  thread.copies[thread.copy_count++] = {to, wanted ? from : nullptr, sizeof(E)};
  memset(to, 0xff, sizeof(E));
}

static void finish_copies() {
  emulator::Thread& thread = emulator::threads[thread_at];
  for (unsigned i = 0; i < thread.copy_count; ++i) {
    const emulator::Copy& copy = thread.copies[i];
    if (copy.from) memcpy(copy.to, copy.from, copy.bytes);
    else memset(copy.to, 0, copy.bytes);
  }
  thread.copy_count = 0;
}

// The GPU's version is only for numbers of moderate size, so any other must show.
static double reciprocal_within(double x, double limit) {
  const bool moderate = fabs(x) * limit > 1 && fabs(x) < limit;
  return moderate || x == 0 || x - x != 0 ? 1 / x : __builtin_nan("");
}

// As rough as the GPU's may be: a float is cut off and not rounded, and doubles count by their high words alone.
static float rough_reciprocal(float x) {
  const double exact = reciprocal_within(x, 1e30);
  const float nearest = exact;
  return fabs(nearest) > fabs(exact) ? __int_as_float(__float_as_int(nearest) - 1) : nearest;
}
static double without_low_word(double x) { return __hiloint2double(__double2hiint(x), 0); }
static double rough_reciprocal(double x) { return without_low_word(reciprocal_within(without_low_word(x), 1e300)); }

static float rough_inverse_root(float x) {
  return x < 0x1p-126f ? __builtin_inff() : __int_as_float(__float_as_int(1 / sqrt(double{x})) - 1);
}
static double rough_inverse_root(double x) {
  return without_low_word(1 / sqrt(x < 0x1p-1022 ? 0.0 : without_low_word(x)));
}

static int warp_max(int value) {
  const unsigned long long* board = emulator::exchange(value);
  for (int lane = 0; lane < 32; ++lane) value = max(value, emulator::bits_as<int>(board[lane]));
  return value;
}

// ---- Launching

static void call_kernel(const void* argument);  // defined after the kernel

namespace emulator {

static const void* argument;

static void thread_main() {
  call_kernel(argument);
  threads[thread_at].done = true;
  yield();
}

// Resumes a warp's threads until none can go on. Returns whether any did.
__attribute__((noipa)) static bool run_warp(unsigned warp, bool backward) {
  bool any = false, progress;
  do {
    progress = false;
    for (unsigned i = 0; i < 32; ++i) {
      thread_at = warp * 32 + (backward ? 31 - i : i);
      threadIdx = {thread_at % blockDim.x, thread_at / blockDim.x};
      if (!threads[thread_at].can_go_on()) continue;
      switch_to(&scheduler, threads[thread_at].stack_pointer);
      progress = true;
    }
    any |= progress;
  } while (progress);
  return any;
}

static void run_block(unsigned char* stacks, bool backward) {
  memset(shared, 0xff, shared_bytes + GUARD_BYTES);
  memset(warp_barriers, 0, sizeof warp_barriers);
  block_barrier = {};
  for (unsigned t = 0; t < block_size; ++t) {
    // Staggered, or the tops of all stacks would fall in the same cache sets.
    void** frame = reinterpret_cast<void**>(stacks + (t + 1) * size_t{STACK_BYTES} - t % 64 * 192) - FRAME_WORDS;
    frame[SAVED_WORDS] = reinterpret_cast<void*>(thread_main);
    threads[t] = {frame, false, 0, 0, threads[t].copy_room, threads[t].copies};
  }
  const unsigned warps = block_size / 32;
  for (bool any = true; any;) {
    any = false;
    for (unsigned w = 0; w < warps; ++w) any |= run_warp(backward ? warps - 1 - w : w, backward);
  }
  for (unsigned t = 0; t < block_size; ++t) status = threads[t].done || status ? status : DEADLOCK;
  for (unsigned i = 0; i < GUARD_BYTES; ++i) status = shared[shared_bytes + i] == 0xff ? status : SHARED_OVERRUN;
}

}  // namespace emulator

// `memory` is aligned, and has room for the stacks and then the shared memory. Returns a Status.
extern "C" int emulate(unsigned grid_x, unsigned grid_y, unsigned block_x, unsigned block_y, unsigned shared_bytes,
                       const void* argument, unsigned char* memory, bool backward) {
  gridDim = {grid_x, grid_y};
  blockDim = {block_x, block_y};
  block_size = block_x * block_y;
  emulator::argument = argument;
  emulator::shared = memory + size_t{emulator::MAX_THREADS} * emulator::STACK_BYTES;
  emulator::shared_bytes = shared_bytes;
  emulator::status = emulator::OK;
  for (unsigned i = 0; i < grid_x * grid_y && !emulator::status; ++i) {
    const unsigned at = backward ? grid_x * grid_y - 1 - i : i;
    blockIdx = {at % grid_x, at / grid_x};
    emulator::run_block(memory, backward);
  }
  return emulator::status;
}
