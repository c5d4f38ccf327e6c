// Copies a square matrix into tiles, scaled into the range of spectral/range.cuh. One that is not finite becomes zeros,
// and fails. With `config::HERMITIAN` it reads only the triangle that `call.UPPER` names.
//
// The first step finds the largest entry, and the second copies.
#include "large_spectral/steps_io.cuh"
#include "large_spectral/tiles.cuh"

using namespace ld::large_spectral;

enum Slot { A, TILES, OUTCOME };
constexpr bool HERMITIAN = config::HERMITIAN;

// Calls `visit(i, j, packet)` for the packets of this warp's tiles. A lane's patch has whole sectors of A, whether that
// lies by rows or by columns, and a lane's loads are in flight together.
template <class Visit>
INLINE void for_each_packet_of(const View& a, int n, const Visit& visit) {
  using Patch = ld::large_spectral::Patch<T>;
  const Patch patch;
  const int side = ceil_div(n, TILE), warp = warp_index() * gridDim.y + blockIdx.y, warps = blockDim.x / 32 * gridDim.y;
#pragma unroll 1
  for (Place<HERMITIAN> tile(warp, side); tile.is_within(side); tile.advance(warps, side)) {
#pragma unroll 1
    for (int p = 0; p < Patch::PACKETS; ++p) {
      const int top = tile.row * TILE + patch.row(p * Patch::WIDTH), left = tile.column * TILE + patch.column(0);
      Packet<T> packets[Patch::COLUMNS];
#pragma unroll
      for (int k = 0; k < Patch::COLUMNS * Patch::WIDTH; ++k) {
        const int i = top + k % Patch::WIDTH, j = left + k / Patch::WIDTH;
        const T entry = i < n && j < n && (!HERMITIAN || i >= j) ? a(i, j) : T{};
        T& kept = packets[k / Patch::WIDTH].values[k % Patch::WIDTH];
        kept = HERMITIAN && i == j ? from_real<T>(real_part(entry)) : entry;
      }
#pragma unroll
      for (int c = 0; c < Patch::COLUMNS; ++c) visit(top, left + c, packets[c]);
    }
  }
}

KERNEL load_tiles(const Call call) {
  wait_for_previous_kernel();
  const int n = call.width;
  const View stored = view_of<A>(call), a = call.UPPER ? stored.adjoint() : View(stored);
  const Tiles<T, HERMITIAN> tiles{array_of<TILES, T>(call), n};
  // The reduction's first step has yet to write here. It has room for 256 blocks or more.
  Real* const largest_of_block = reinterpret_cast<Real*>(tiles.handover(1).reflector);
  Real* const largest_of_warp = reinterpret_cast<Real*>(shared_memory());
  const auto greater = [](Real x, Real y) { return fmax(x, y); };
  const Real infinity = __int_as_float(0x7f800000);

  for_each_step(call, [&](int step) {
    Real largest = 0;
    if (step == 0) {
      for_each_packet_of(a, n, [&](int, int, Packet<T> packet) {
#pragma unroll
        for (T entry : packet.values) largest = fmax(largest, is_zero(entry - entry) ? largest_part(entry) : infinity);
      });
      largest = over_warp(largest, greater);
      if (threadIdx.x % 32 == 0) largest_of_warp[threadIdx.x / 32] = largest;
      __syncthreads();
      for (int warp = 0; warp < blockDim.x / 32; ++warp) largest = fmax(largest, largest_of_warp[warp]);
      if (threadIdx.x == 0) largest_of_block[blockIdx.y] = largest;
      return;
    }
    for (int block = threadIdx.x % 32; block < gridDim.y; block += 32) largest = fmax(largest, largest_of_block[block]);
    largest = over_warp(largest, greater);
    const ld::spectral::Scaling<Real> scaled(largest, largest < infinity);
    for_each_packet_of(a, n, [&](int i, int j, Packet<T> packet) {
#pragma unroll
      for (T& entry : packet.values) entry = scaled(entry);
      *reinterpret_cast<Packet<T>*>(tiles.tile(i / TILE, j / TILE) + j % TILE * TILE + i % TILE) = packet;
      if (j == 0) *reinterpret_cast<Packet<T>*>(tiles.handover(0).next + i) = packet;
    });
    if (blockIdx.y == 0 && threadIdx.x == 0) outcome_of<OUTCOME>(call) = scaled.outcome, tiles.progress() = {};
  });
}
