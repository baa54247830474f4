// Counting into slots: the bins of a histogram, and the digits of a radix pass.

#include "kernels/api/statistics.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

/// Noise puts most voxels in a few slots, where a warp's lanes would queue. So each lane has its
/// own counters for this many slots around the peak, in its own bank of shared memory.
constexpr int peak_slots = 128;
constexpr int peak_counters = peak_slots * warp_size;
/// With those, as many counters as fit the shared memory that every card gives without being asked.
constexpr int most_shared_slots = 12288 - peak_counters;

struct FindBin {
  BinFinder finder;
  const float* thresholds;

  __device__ int operator()(float value) const {
    return is_blank(value) ? -1 : finder.slot_of(value, thresholds);
  }
};

/// The usual case of the same, which needs no loop.
struct EstimateBin {
  BinFinder finder;
  const float* thresholds;

  __device__ int operator()(float value) const {
    const int slot = finder.slot_near_estimate(value, thresholds);
    return is_blank(value) ? -1 : slot;
  }
};

struct FindDigit {
  Measure measure;
  KeyRange keys;

  __device__ int operator()(float value) const { return keys.slot_of(measure.of(value)); }
};

/// The `peak_slots` slots from `first` on, and how many voxels of a sample they hold.
struct Peak {
  int first = 0;
  int count = 0;

  __device__ void merge(const Peak& other) {
    if (other.count > count) *this = other;
  }
};

struct PeakSample {
  Peak for_merging[block_warps];  // NOLINT(*-avoid-c-arrays): device code
  int slots[block_threads];       // NOLINT(*-avoid-c-arrays): device code
};

/// One block. A poor guess costs only time.
template <class Find>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    find_peak(Spans runs, Find find, Peak* peak) {
  PeakSample& sample = *shared_memory<PeakSample>();
  const auto at_random = [](Index count, unsigned axis) {
    return static_cast<Index>(scrambled(3 * threadIdx.x + axis) %
                              static_cast<std::uint64_t>(count));
  };
  const int own = find(__ldg(runs.start(at_random(runs.shape.y, 1), at_random(runs.shape.z, 2)) +
                             at_random(runs.shape.x, 0)));
  sample.slots[threadIdx.x] = own;
  __syncthreads();
  Peak around{greater(0, own - peak_slots / 2), 0};
  for (const int slot : sample.slots)
    around.count += slot >= around.first && slot < around.first + peak_slots ? 1 : 0;
  store_merged(around, peak);
}

/// Beside the peak's counters, a block has one for each of the `shared_slots`. Those are all the
/// slots or, only if `MayBeNone`, none.
template <class Find, bool MayBeNone>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    count_in_slots(Spans runs, Find find, const Peak* peak, int shared_slots, Counter* counts) {
  auto* const counters = shared_memory<unsigned>();
  const auto thread = static_cast<int>(threadIdx.x);
  const int first = peak->first;
  for (int index = thread; index < peak_counters + shared_slots; index += block_threads)
    counters[index] = 0;
  __syncthreads();
  for_each_voxel(runs, blockIdx.x, gridDim.x, [&](float value) {
    const int slot = find(value);
    const bool in_peak = static_cast<unsigned>(slot - first) < peak_slots;
    const int counter =
        in_peak ? (slot - first) * warp_size + thread % warp_size : peak_counters + slot;
    if (slot < 0) return;
    if (!MayBeNone || in_peak || shared_slots > 0) {
      atomicAdd(&counters[counter], 1U);
    } else {
      atomicAdd(&counts[slot], Counter{1});
    }
  });
  __syncthreads();
  for (int slot = thread; slot < peak_slots; slot += block_threads) {
    Counter count = 0;
    for (int lane = 0; lane < warp_size; ++lane)
      count += counters[slot * warp_size + (lane + thread) % warp_size];
    if (count > 0) atomicAdd(&counts[first + slot], count);
  }
  for (int slot = thread; slot < shared_slots; slot += block_threads) {
    if (const Counter count = counters[peak_counters + slot]) atomicAdd(&counts[slot], count);
  }
}

template <bool MayBeNone, class Find>
Counts count_slots(Workspace& workspace, const VoxelView& view, const Box& chunk, int slots,
                   Find find) {
  auto* const counts = workspace.output.zeroed<Counter>(slots);
  if (!chunk.empty()) {
    const Spans runs(view, chunk);
    Peak* const peak = workspace.scratch.reserve<Peak>(1);
    launch(workspace, find_peak<Find>, {1, sizeof(PeakSample)}, runs, find, peak);
    const int shared_slots = slots <= most_shared_slots ? slots : 0;
    launch(workspace, count_in_slots<Find, MayBeNone>,
           {streaming_blocks(workspace, runs), sizeof(unsigned) * (peak_counters + shared_slots)},
           runs, find, peak, shared_slots, counts);
  }
  const std::span<const Index> totals = workspace.output.download<Index>(slots);
  return {{totals.begin(), totals.end()}};
}

Counts histogram(Workspace& workspace, const VoxelView& view, const Box& chunk,
                 const Binning& binning) {
  const BinFinder& finder = binning.finder;
  const float* const thresholds = workspace.first_input.upload(binning.thresholds);
  if (finder.can_estimate() && finder.slots() <= most_shared_slots)
    return count_slots<false>(workspace, view, chunk, finder.slots(),
                              EstimateBin{finder, thresholds});
  return count_slots<true>(workspace, view, chunk, finder.slots(), FindBin{finder, thresholds});
}

Counts count_keys(Workspace& workspace, const VoxelView& view, const Box& chunk, Measure measure,
                  KeyRange keys) {
  static_assert(KeyRange::slots <= most_shared_slots);
  return count_slots<false>(workspace, view, chunk, KeyRange::slots, FindDigit{measure, keys});
}

const KernelRegistration histogram_form(kernel::histogram, histogram);
const KernelRegistration count_keys_form(kernel::count_keys, count_keys);

}  // namespace
}  // namespace teravox::gpu
