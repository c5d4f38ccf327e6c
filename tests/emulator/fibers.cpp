// Runs a CUDA kernel on the CPU: each thread is a fiber that yields at barriers and warp operations.
//
// It is harsher than a GPU, to bring faults out. Shared memory starts as NaN, an asynchronous copy lands only when
// waited for, a warp runs as far ahead of the others as barriers allow, and threads run in either order.
#include "fibers.h"

#include <stdlib.h>
#include <string.h>

Dim3 threadIdx, blockIdx, blockDim, gridDim;
unsigned thread_at;
static unsigned block_size;

namespace emulator {

enum Status { OK, DEADLOCK, SHARED_OVERRUN, MISALIGNED, TRAP };
constexpr int MAX_THREADS = 1024, STACK_BYTES = 1 << 17, GUARD_BYTES = 4096;

struct Barrier { unsigned waiting, generation; };
struct Copy { void* to; const void* from; unsigned bytes; };
struct Thread {
  void* stack_pointer;
  Dim3 index;
  bool done;
  unsigned exchanges, copy_count, copy_room;
  Copy* copies;
  const Barrier* barrier;  // the last that it came to
  unsigned generation;     // of that barrier, at the time

  // The thread before it asks this, since resuming a thread only to have it look would take most of the time.
  bool can_go_on() const { return !done && (!barrier || barrier->generation != generation); }
};

static Thread threads[MAX_THREADS];
static Barrier warp_barriers[MAX_THREADS / 32], block_barrier;
static unsigned long long posted[2][MAX_THREADS];
static void* launcher;  // its stack
static bool backward;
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

// Threads take turns in the order of their places.
static unsigned place_of(unsigned thread) { return backward ? block_size - 1 - thread : thread; }

// The next of this warp that can go on, or else the first of a later warp. Null if none can.
static Thread* next_in_turn() {
  const unsigned place = place_of(thread_at), first = place / 32 * 32;
  for (unsigned i = 1; i <= 32; ++i) {
    if (Thread* thread = threads + place_of(first + (place + i) % 32); thread->can_go_on()) return thread;
  }
  for (unsigned i = 32; i < block_size; ++i) {
    if (Thread* thread = threads + place_of((first + i) % block_size); thread->can_go_on()) return thread;
  }
  return nullptr;
}

static void* resumed(const Thread& thread) {
  thread_at = &thread - threads;
  threadIdx = thread.index;
  return thread.stack_pointer;
}

// Straight to the next thread. That mostly waits at the same call, so the processor foresees where each return goes.
static void yield() {
  Thread *const from = threads + thread_at, *const to = next_in_turn();
  if (to != from) switch_to(&from->stack_pointer, to ? resumed(*to) : launcher);
}

__attribute__((noipa)) static void arrive(Barrier& barrier, unsigned expected) {
  threads[thread_at].barrier = &barrier;
  threads[thread_at].generation = barrier.generation;
  if (++barrier.waiting == expected) barrier = {0, barrier.generation + 1};
  yield();  // the last to arrive too, so that the order of threads alone decides who goes on first
}

// Two boards in turn, since a fast lane may post again before a slow one has read.
const unsigned long long* exchange_word(unsigned long long word) {
  unsigned long long* board = posted[threads[thread_at].exchanges++ % 2];
  board[thread_at] = word;
  arrive(warp_barriers[thread_at / 32], 32);
  return board + thread_at / 32 * 32;
}

void start_copy(void* to, const void* from, unsigned bytes) {
  Thread& thread = threads[thread_at];
  if (thread.copy_count == thread.copy_room) {
    thread.copy_room = 2 * thread.copy_room + 32;
    thread.copies = static_cast<Copy*>(realloc(thread.copies, thread.copy_room * sizeof(Copy)));
  }
  if (reinterpret_cast<size_t>(to) % bytes || reinterpret_cast<size_t>(from) % bytes) status = MISALIGNED;
  thread.copies[thread.copy_count++] = {to, from, bytes};
  memset(to, 0xff, bytes);
}

}  // namespace emulator

void __syncthreads() { emulator::arrive(emulator::block_barrier, block_size); }
void __syncwarp() { emulator::arrive(emulator::warp_barriers[thread_at / 32], 32); }

bool __syncthreads_and(bool vote) {
  static bool votes[emulator::MAX_THREADS];
  votes[thread_at] = vote;
  __syncthreads();
  const bool all = !memchr(votes, false, block_size);
  __syncthreads();
  return all;
}

void __trap() {
  emulator::status = emulator::TRAP;
  emulator::arrive(emulator::block_barrier, 0);  // which never opens
}

unsigned char* shared_memory() { return emulator::shared; }

void finish_copies() {
  emulator::Thread& thread = emulator::threads[thread_at];
  for (unsigned i = 0; i < thread.copy_count; ++i) {
    const emulator::Copy& copy = thread.copies[i];
    if (copy.from) memcpy(copy.to, copy.from, copy.bytes);
    else memset(copy.to, 0, copy.bytes);
  }
  thread.copy_count = 0;
}

// ---- Launching

namespace emulator {

static void (*call_kernel)(const void*);
static const void* argument;

static void thread_main() {
  call_kernel(argument);
  threads[thread_at].done = true;
  yield();
}

static void run_block(unsigned char* stacks) {
  memset(shared, 0xff, shared_bytes + GUARD_BYTES);
  memset(warp_barriers, 0, sizeof warp_barriers);
  block_barrier = {};
  for (unsigned t = 0; t < block_size; ++t) {
    // Staggered, or the tops of all stacks would fall in the same cache sets.
    void** frame = reinterpret_cast<void**>(stacks + (t + 1) * size_t{STACK_BYTES} - t % 64 * 192) - FRAME_WORDS;
    frame[SAVED_WORDS] = reinterpret_cast<void*>(thread_main);
    threads[t] = {frame, {t % blockDim.x, t / blockDim.x}, false, 0, 0, threads[t].copy_room, threads[t].copies};
  }
  switch_to(&launcher, resumed(threads[place_of(0)]));
  for (unsigned t = 0; t < block_size; ++t) status = threads[t].done || status ? status : DEADLOCK;
  for (unsigned i = 0; i < GUARD_BYTES; ++i) status = shared[shared_bytes + i] == 0xff ? status : SHARED_OVERRUN;
}

}  // namespace emulator

// `memory` is aligned, and has room for the stacks and then the shared memory. Returns a Status.
extern "C" int emulate(void (*kernel)(const void*), unsigned grid_x, unsigned grid_y, unsigned block_x,
                       unsigned block_y, unsigned shared_bytes, const void* argument, unsigned char* memory,
                       bool backward) {
  gridDim = {grid_x, grid_y};
  blockDim = {block_x, block_y};
  block_size = block_x * block_y;
  emulator::call_kernel = kernel;
  emulator::argument = argument;
  emulator::backward = backward;
  emulator::shared = memory + size_t{emulator::MAX_THREADS} * emulator::STACK_BYTES;
  emulator::shared_bytes = shared_bytes;
  emulator::status = emulator::OK;
  for (unsigned i = 0; i < grid_x * grid_y && !emulator::status; ++i) {
    const unsigned at = backward ? grid_x * grid_y - 1 - i : i;
    blockIdx = {at % grid_x, at / grid_x};
    emulator::run_block(memory);
  }
  return emulator::status;
}
