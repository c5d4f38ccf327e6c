// What a kernel takes from fibers.cpp. That is built once, and optimised, where a kernel is one of thousands.
#pragma once

struct Dim3 { unsigned x, y; };
extern Dim3 threadIdx, blockIdx, blockDim, gridDim;
extern unsigned thread_at;  // counted through all the rows of the block

void __syncthreads();
void __syncwarp();
bool __syncthreads_and(bool vote);
void __trap();
unsigned char* shared_memory();
void finish_copies();

namespace emulator {

// Every lane posts a word, and gets those of its warp.
const unsigned long long* exchange_word(unsigned long long word);

// Without `from`, it writes zeros.
void start_copy(void* to, const void* from, unsigned bytes);

}  // namespace emulator
