// Puts voxels in units of their local noise. Between the middles of two noise cells, a row's sigma
// is a straight line. The arithmetic is that of RowOfNoise, so every back end gives the same bits.

#include <algorithm>
#include <array>

#include "common/host/thread_pool.hpp"
#include "kernels/api/finder.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/divide_by_noise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

class RowDivider {
 public:
  RowDivider(const MiniMapView& map, Range columns)
      : map_(map),
        width_(columns.size()),
        places_(map.coordinates_from(x_axis, columns.begin),
                map.coordinates_from(x_axis, columns.begin) + width_),
        cells_(map.cells_around(x_axis, columns)),
        sigmas_(static_cast<std::size_t>(cells_.size() + lanes + 1)) {
    for (Index x = 0; x < width_; ++x) {
      const Index cell = map.cells_at(x_axis, columns.begin + x).first;
      if (stretches_.empty() || stretches_.back().cell != cell) stretches_.push_back({cell, x, x});
      ++stretches_.back().end;
    }
    places_.resize(places_.size() + lanes);
  }

  void divide(Index y, Index z, const float* values, float* results) {
    mix_cells(y, z);
    const Floats most = all(most_sigmas);
    const float* const places = places_.data();
    const Index width = width_;
    for (const auto [cell, begin, end] : stretches_) {
      const float* const sigmas = &sigmas_[cell - cells_.begin];
      const Floats first = all(sigmas[0]);
      const Floats rise = all(sigmas[1] - sigmas[0]);
      const Floats start = all(static_cast<float>(cell));
      // A vector may run past its stretch, since the next one then overwrites that.
      for (Index x = begin; x < end; x += lanes) {
        const Floats sigma = hn::Add(first, hn::Mul(hn::Sub(load(places + x), start), rise));
        const Floats ratio = hn::Div(stream(values + x), sigma);
        const Floats limited = keep_min(keep_max(ratio, hn::Neg(most)), most);
        if (x + lanes <= width) {
          store(limited, results + x);
        } else {
          std::array<float, lanes> last;
          store(limited, last.data());
          std::copy_n(last.data(), width - x, results + x);
        }
      }
    }
  }

 private:
  struct Stretch {
    Index cell;
    Index begin;
    Index end;
  };

  void mix_cells(Index y, Index z) {
    const Neighbours rows = map_.cells_at(y_axis, y);
    const Neighbours planes = map_.cells_at(z_axis, z);
    const auto between = [](Floats first, Floats second, float weight) HWY_ATTR {
      return hn::Add(hn::Mul(all(1 - weight), first), hn::Mul(all(weight), second));
    };
    for (Index cell = cells_.begin; cell < cells_.end; cell += lanes) {
      const auto on_plane = [&](Index plane) HWY_ATTR {
        return between(load(map_.sigmas.at({cell, rows.first, plane})),
                       load(map_.sigmas.at({cell, rows.second, plane})), rows.weight);
      };
      store(between(on_plane(planes.first), on_plane(planes.second), planes.weight),
            &sigmas_[cell - cells_.begin]);
    }
    sigmas_[cells_.size()] = sigmas_[cells_.size() - 1];
  }

  const MiniMapView& map_;
  Index width_;
  std::vector<float> places_;
  Range cells_;
  std::vector<float> sigmas_;
  std::vector<Stretch> stretches_;
};

void divide_rows(const VoxelView& view, const Box& chunk, Range rows, const MiniMapView& map,
                 const VoxelTarget& target) {
  RowDivider divider(map, chunk.along(x_axis));
  const Box firsts = chunk.with(x_axis, {chunk.begin.x, chunk.begin.x + 1});
  for (Index row = rows.begin; row < rows.end; ++row) {
    const Voxel first = firsts.voxel_at(row);
    divider.divide(first.y, first.z, view.at(first), target.at(first));
  }
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(divide_rows);

void divide_by_noise(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                     const MiniMapView& map, const VoxelTarget& target) {
  if (chunk.empty()) return;
  const Index rows = chunk.shape().y * chunk.shape().z;
  pool.for_each_band({0, rows}, ceil_div(rows, Index{4} * pool.size()), [&](Range band) {
    HWY_DYNAMIC_DISPATCH(divide_rows)(view, chunk, band, map, target);
  });
}

const KernelRegistration divide_by_noise_form(kernel::divide_by_noise, divide_by_noise);

}  // namespace
}  // namespace teravox::cpu
#endif
