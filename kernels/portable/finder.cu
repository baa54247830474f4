#include "kernels/api/finder.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

/// The mini-map's sigma along a row. It mixes the cells around the row once for each cell passed.
class RowOfNoise {
 public:
  TERAVOX_HOST_DEVICE RowOfNoise(const MiniMapView& map, Index y, Index z)
      : sigmas_(map.sigmas),
        places_(map.coordinates - map.voxels.begin.x),
        y_(map.cells_at(y_axis, y)),
        z_(map.cells_at(z_axis, z)) {}

  /// Calls `visit(x, sigma)` for each voxel.
  template <class Visit>
  TERAVOX_HOST_DEVICE void for_each(Range voxels, Visit visit) const {
    const Range cells = sigmas_.stored.along(x_axis);
    for (Index x = voxels.begin; x < voxels.end;) {
      const Index cell = clamped<Index>(static_cast<int>(places_[x]), cells.begin, cells.end - 1);
      const float first = in_column(cell);
      const float rise = in_column(lesser(cell + 1, cells.end - 1)) - first;
      const auto start = static_cast<float>(cell);
      Index end = x + 1;
      while (end < voxels.end && places_[end] < start + 1) ++end;
      for (; x < end; ++x) visit(x, first + (places_[x] - start) * rise);
    }
  }

 private:
  [[nodiscard]] TERAVOX_HOST_DEVICE float in_column(Index cell) const {
    const auto on_plane = [&](Index plane) {
      return (1 - y_.weight) * *sigmas_.at({cell, y_.first, plane}) +
             y_.weight * *sigmas_.at({cell, y_.second, plane});
    };
    return (1 - z_.weight) * on_plane(z_.first) + z_.weight * on_plane(z_.second);
  }

  VoxelView sigmas_;
  const float* places_;
  Neighbours y_;
  Neighbours z_;
};

struct DivideByNoise {
  VoxelView view;
  Range columns;
  MiniMapView map;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel item) const {
    const Voxel first{columns.begin + item.x * places_per_item, item.y, item.z};
    const float* const values = view.at(first);
    float* const results = target.at(first);
    // No later sum may overflow.
    const float most = 1e30F;
    RowOfNoise(map, item.y, item.z)
        .for_each(
            {first.x, lesser(first.x + places_per_item, columns.end)}, [=](Index x, float sigma) {
              results[x - first.x] = lesser(greater(values[x - first.x] / sigma, -most), most);
            });
  }
};

void divide_by_noise(Resources& resources, const VoxelView& view, const Box& chunk,
                     const MiniMapView& map, const VoxelTarget& target) {
  const Range columns = chunk.along(x_axis);
  for_each_place(resources, chunk.with(x_axis, {0, ceil_div(columns.size(), places_per_item)}),
                 DivideByNoise{view, columns, map, target});
}

/// A GPU's thread takes one word, and a CPU's a stretch of a row.
constexpr Index words_per_item = ceil_div(places_per_item, BitMask::word_bits);

TERAVOX_HOST_DEVICE Range words_of_item(Index item, Range words) {
  return overlap({words.begin + item * words_per_item, words.begin + (item + 1) * words_per_item},
                 words);
}

Box items_of(const Box& words) {
  return words.with(x_axis, {0, ceil_div(words.shape().x, words_per_item)});
}

struct MarkBeyond {
  VoxelView view;
  Box chunk;
  float threshold;
  BitMask mask;

  TERAVOX_HOST_DEVICE void operator()(Voxel item) const {
    const float* const row = view.at({chunk.begin.x, item.y, item.z});
    const Range words = words_of_item(item.x, mask.words_of(chunk).along(x_axis));
    for (Voxel word{words.begin, item.y, item.z}; word.x < words.end; ++word.x) {
      const Index first = mask.first_x(word) - chunk.begin.x;
      const Range columns =
          overlap(Range{first, first + BitMask::word_bits}, {0, chunk.end.x - chunk.begin.x});
      // Nearly every word is empty, and a loop of fixed length becomes vector code.
      if (columns.size() == BitMask::word_bits) {
        int beyond = 0;
        for (int bit = 0; bit < BitMask::word_bits; ++bit)
          beyond += fabsf(row[first + bit]) > threshold ? 1 : 0;
        if (beyond == 0) continue;
      }
      std::uint32_t bits = 0;
      for (Index x = columns.begin; x < columns.end; ++x)
        bits |= (fabsf(row[x]) > threshold ? 1U : 0U) << static_cast<unsigned>(x - first);
      mask.at(word) |= bits;
    }
  }
};

void mark_beyond(Resources& resources, const VoxelView& view, const Box& chunk, float threshold,
                 const BitMask& mask) {
  if (!chunk.empty())
    for_each_place(resources, items_of(mask.words_of(chunk)),
                   MarkBeyond{view, chunk, threshold, mask});
}

struct ReplaceMarked {
  BitMask mask;
  Range words;
  float size;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel item) const {
    const std::uint32_t* const row = &mask.at({0, item.y, item.z});
    const Range own = words_of_item(item.x, words);
    for (Index word = own.begin; word < own.end; ++word) {
      if (row[word] == 0) continue;
      float* value = target.at({mask.first_x({word, 0, 0}), item.y, item.z});
      for (std::uint32_t bits = row[word]; bits != 0; bits >>= 1U, ++value) {
        if ((bits & 1U) != 0) *value = copysignf(size, *value);
      }
    }
  }
};

void replace_marked(Resources& resources, const BitMask& mask, const Box& chunk, float size,
                    const VoxelTarget& target) {
  const Box words = mask.words_of(chunk);
  if (!chunk.empty())
    for_each_place(resources, items_of(words),
                   ReplaceMarked{mask, words.along(x_axis), size, target});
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

struct Clear {
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const { *target.at(voxel) = 0; }
};

void clear_box(Resources& resources, const Box& chunk, const VoxelTarget& target) {
  for_each_place(resources, chunk, Clear{target});
}

struct PaintRun {
  const LabelledRun* runs;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const Box box = overlap(runs[place.x].run.voxels(), target.stored);
    for (Index x = 0; x < box.volume(); ++x) target.at(box.begin)[x] = runs[place.x].label;
  }
};

void paint_runs(Resources& resources, const std::vector<LabelledRun>& runs,
                const VoxelTarget& target) {
  for_each_place(resources, list_of(std::ssize(runs)),
                 PaintRun{on_device(resources, runs), target});
  finish(resources);
}

const KernelRegistration divide_form(kernel::divide_by_noise, divide_by_noise);
const KernelRegistration mark_form(kernel::mark_beyond, mark_beyond);
const KernelRegistration replace_form(kernel::replace_marked, replace_marked);
const KernelRegistration sum_form(kernel::sum_runs, sum_runs);
const KernelRegistration clear_form(kernel::clear_box, clear_box);
const KernelRegistration paint_form(kernel::paint_runs, paint_runs);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
