#include <numeric>

#include "kernels/api/runs.hpp"
#include "kernels/portable/backend.cuh"
#include "kernels/portable/row_of_noise.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

/// A thread scans a stretch of a row, and takes the runs that begin in it. It first counts them,
/// and then writes them where the counts say.
struct ScanForRuns {
  static constexpr Index stretch = 1024;
  static constexpr int block = 32;

  VoxelView view;
  Box chunk;
  Box items;
  RunKind kind;
  const float* levels;
  std::int32_t* counts = nullptr;
  const std::int32_t* starts = nullptr;
  FoundRun* runs = nullptr;

  /// Neighbours of one class are in one run. Class 0 is in none.
  [[nodiscard]] TERAVOX_HOST_DEVICE float class_of(float value, float level) const {
    if (kind == RunKind::of_one_label) return is_blank(value) ? 0 : value;
    if (value >= level) return 1;
    return kind == RunKind::beyond && -value >= level ? -1 : 0;
  }

  /// Nearly every block is empty, and a loop of fixed length becomes vector code.
  [[nodiscard]] TERAVOX_HOST_DEVICE bool is_empty_block(const float* values, float level) const {
    int found = 0;
    if (kind == RunKind::of_one_label) {
      for (int x = 0; x < block; ++x) found += fabsf(values[x]) > 0 ? 1 : 0;
    } else {
      for (int x = 0; x < block; ++x) found += fabsf(values[x]) >= level ? 1 : 0;
    }
    return found == 0;
  }

  TERAVOX_HOST_DEVICE void operator()(Voxel item) const {
    const Index number = items.offset_of(item);
    if (runs != nullptr && starts[number] == starts[number + 1]) return;
    const float* const row = view.at({chunk.begin.x, item.y, item.z});
    const float level = levels[item.z - chunk.begin.z];
    const Index width = chunk.shape().x;
    const Index end = lesser(width, (item.x + 1) * stretch);
    std::int32_t count = 0;
    for (Index first = item.x * stretch; first < end; first += block) {
      if (first + block <= end && is_empty_block(row + first, level)) continue;
      float last = first == 0 ? 0 : class_of(row[first - 1], level);
      for (Index x = first; x < lesser(first + block, end); ++x) {
        const float own = class_of(row[x], level);
        if (own != 0 && own != last) {
          if (runs != nullptr) runs[starts[number] + count] = run_from(row, x, level, item);
          ++count;
        }
        last = own;
      }
    }
    if (runs == nullptr) counts[number] = count;
  }

  [[nodiscard]] TERAVOX_HOST_DEVICE FoundRun run_from(const float* row, Index first, float level,
                                                      Voxel item) const {
    const float own = class_of(row[first], level);
    float peak = row[first];
    Index x = first + 1;
    for (; x < chunk.shape().x && class_of(row[x], level) == own; ++x)
      peak = own < 0 ? lesser(peak, row[x]) : greater(peak, row[x]);
    return {DetectedRun::of({chunk.begin.x + first, chunk.begin.x + x}, item.y, item.z), peak};
  }
};

RawVector<FoundRun> find_runs(Resources& resources, const VoxelView& view, const Box& chunk,
                              RunKind kind, std::span<const float> levels) {
  if (chunk.empty()) return {};
  const Box items = chunk.with(x_axis, {0, ceil_div(chunk.shape().x, ScanForRuns::stretch)});
  ScanForRuns scan{view, chunk, items, kind, on_device(resources, levels)};
  RawVector<std::int32_t> starts =
      collect<std::int32_t>(resources, items.volume(), [&](std::int32_t* counts) {
        scan.counts = counts;
        for_each_place(resources, items, scan);
      });
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  if (starts.back() == 0) return {};
  DeviceArray<std::int32_t> held(resources, std::span<const std::int32_t>(starts));
  scan.starts = held.data();
  return collect<FoundRun>(resources, starts.back(), [&](FoundRun* runs) {
    scan.runs = runs;
    for_each_place(resources, items, scan);
  });
}

struct SumRun {
  VoxelView view;
  Box bounds;
  MiniMapView map;
  const DetectedRun* runs;
  RunSums* results;

  [[nodiscard]] TERAVOX_HOST_DEVICE bool has_blank(Box box) const {
    box = overlap(box, bounds);
    bool found = false;
    for (Index z = box.begin.z; z < box.end.z; ++z) {
      for (Index y = box.begin.y; y < box.end.y; ++y) {
        for (Index x = box.begin.x; x < box.end.x; ++x)
          found = found || is_blank(*view.at({x, y, z}));
      }
    }
    return found;
  }

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Box run = runs[place.x].voxels();
    RunSums sums;
    RowOfNoise(map, run.begin.y, run.begin.z)
        .for_each(run.along(x_axis), [&](Index x, double sigma) {
          const float value = *view.at({x, run.begin.y, run.begin.z});
          if (is_blank(value)) return;
          ++sums.count;
          sums.sum += value;
          sums.variance += sigma * sigma;
          sums.weight += greater(value, 0.0F);
          sums.weighted_x += greater(value, 0.0F) * static_cast<double>(x);
          sums.max = greater(sums.max, value);
        });
    sums.touches_blank = has_blank(run.grown(1));
    results[place.x] = sums;
  }
};

RawVector<RunSums> sum_runs(Resources& resources, const VoxelView& view, const Box& bounds,
                            const MiniMapView& map, const std::vector<DetectedRun>& runs) {
  return collect<RunSums>(resources, std::ssize(runs), [&](RunSums* results) {
    for_each_place(resources, list_of(std::ssize(runs)),
                   SumRun{view, bounds, map, on_device(resources, runs), results});
  });
}

struct PlacedRun {
  DetectedRun run;
  Index offset;
};

struct ReadRun {
  VoxelView view;
  const PlacedRun* runs;
  float* values;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const PlacedRun placed = runs[place.x];
    const float* const first = view.at(placed.run.voxels().begin);
    for (Index x = 0; x < placed.run.size(); ++x) values[placed.offset + x] = first[x];
  }
};

RawVector<float> read_runs(Resources& resources, const VoxelView& view,
                           const std::vector<DetectedRun>& runs) {
  std::vector<PlacedRun> placed;
  placed.reserve(runs.size());
  Index count = 0;
  for (const DetectedRun& run : runs) {
    placed.push_back({run, count});
    count += run.size();
  }
  return collect<float>(resources, count, [&](float* values) {
    for_each_place(resources, list_of(std::ssize(runs)),
                   ReadRun{view, on_device(resources, placed), values});
  });
}

struct PaintRun {
  const LabelledRun* runs;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Box box = overlap(runs[place.x].run.voxels(), target.stored);
    for (Index x = 0; x < box.volume(); ++x)
      target.at(box.begin)[x] = static_cast<float>(runs[place.x].label);
  }
};

void paint_runs(Resources& resources, std::span<const LabelledRun> runs,
                const VoxelTarget& target) {
  for_each_place(resources, list_of(std::ssize(runs)),
                 PaintRun{on_device(resources, runs), target});
  finish(resources);
}

const KernelRegistration find_runs_form(kernel::find_runs, find_runs);
const KernelRegistration sum_runs_form(kernel::sum_runs, sum_runs);
const KernelRegistration read_runs_form(kernel::read_runs, read_runs);
const KernelRegistration paint_runs_form(kernel::paint_runs, paint_runs);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
