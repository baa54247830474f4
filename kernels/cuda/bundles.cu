// Bundles a strip's rays on the card, so that what is copied to the host follows the screen.

#include <numeric>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/ray_cast.cuh"

namespace teravox::gpu {
namespace {

constexpr int colour_channels = channel_count(RenderMode::colour);

/// The rough bundles, in no particular order. Without a count, none are kept.
struct RoughList {
  Counter* count = nullptr;
  PartialImage::Place* places = nullptr;
  float* rays = nullptr;
};

struct Bundling {
  CardFrame rays;
  CardFrame bundles;
  ScreenCellSize size;
  Index blocks_per_row;

  /// This thread's bundle. It may lie beyond the end of its row.
  [[nodiscard]] __device__ PartialImage::Place own() const {
    const Index row = bundles.rows.begin + blockIdx.x / blocks_per_row;
    return {row, bundles.row(row).columns.begin + blockIdx.x % blocks_per_row * block_threads +
                     threadIdx.x};
  }

  /// Calls `visit(values, count)` for each row of a bundle's covered rays, in one channel.
  template <class Visit>
  __device__ void for_each_row(PartialImage::Place bundle, int channel, Visit visit) const {
    const Range columns{bundle.column * size.columns, (bundle.column + 1) * size.columns};
    for (Index index = 0; index < size.rows; ++index) {
      const FrameRow row = rays.row(bundle.row * size.rows + index);
      const Range covered = overlap(columns, row.columns);
      if (!covered.empty())
        visit(rays.values + row.index_of(channel, covered.begin), static_cast<int>(covered.size()));
    }
  }
};

__global__ void __launch_bounds__(block_threads, resident_blocks)
    bundle_maxima(const Bundling bundling) {
  const PartialImage::Place bundle = bundling.own();
  const FrameRow row = bundling.bundles.row(bundle.row);
  if (!row.columns.contains(bundle.column)) return;
  float maximum = -infinity;
  bundling.for_each_row(bundle, 0, [&](const float* values, int count) {
    for (int ray = 0; ray < count; ++ray) maximum = fmaxf(maximum, __ldg(values + ray));
  });
  bundling.bundles.values[row.index_of(0, bundle.column)] = maximum;
}

__device__ void keep_rays(const Bundling& bundling, PartialImage::Place bundle,
                          const RoughList& rough) {
  const ScreenCellSize size = bundling.size;
  const auto slot = static_cast<Index>(atomicAdd(rough.count, Counter{1}));
  rough.places[slot] = bundle;
  float* target = rough.rays + slot * colour_channels * size.rays();
  for (int channel = 0; channel < colour_channels; ++channel) {
    for (Index index = 0; index < size.rows; ++index) {
      const FrameRow row = bundling.rays.row(bundle.row * size.rows + index);
      TERAVOX_NOT_UNROLLED
      for (Index column = bundle.column * size.columns; column < (bundle.column + 1) * size.columns;
           ++column) {
        *target++ = row.columns.contains(column)
                        ? __ldg(bundling.rays.values + row.index_of(channel, column))
                        : empty_ray(RenderMode::colour, channel);
      }
    }
  }
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    bundle_colours(const Bundling bundling, const RoughList rough) {
  const PartialImage::Place bundle = bundling.own();
  const FrameRow row = bundling.bundles.row(bundle.row);
  if (!row.columns.contains(bundle.column)) return;
  const float weight = 1 / static_cast<float>(bundling.size.rays());
  float variance = 0;
  for (int channel = 0; channel < colour_channels; ++channel) {
    // Sums are of the difference from an empty ray, which the rays not covered leave alone.
    const float empty = empty_ray(RenderMode::colour, channel);
    float sum = 0;
    float squares = 0;
    bundling.for_each_row(bundle, channel, [&](const float* values, int count) {
      // Each row has sums of its own, so that a large bundle's do not drift.
      float row_sum = 0;
      float row_squares = 0;
      for (int ray = 0; ray < count; ++ray) {
        const float difference = __ldg(values + ray) - empty;
        row_sum += difference;
        row_squares += difference * difference;
      }
      sum += row_sum;
      squares += row_squares;
    });
    const float mean = weight * sum;
    bundling.bundles.values[row.index_of(channel, bundle.column)] = empty + mean;
    variance = fmaxf(variance, weight * squares - mean * mean);
  }
  if (rough.count != nullptr && variance > most_smooth_spread * most_smooth_spread)
    keep_rays(bundling, bundle, rough);
}

/// Copies the rough bundles to an image, in the order of their places.
void fetch_rough(StripStream& strip, Index count, ScreenCellSize size, PartialImage& image) {
  const Index values = colour_channels * size.rays();
  const auto places = strip.rough_places.start_download<PartialImage::Place>(count);
  const auto rays = strip.rough_rays.download<float>(count * values);
  std::vector<Index> slots(places.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::ranges::sort(slots, {}, [&](Index slot) { return places[slot]; });
  image.rough_rays.resize(rays.size());
  float* target = image.rough_rays.data();
  for (const Index slot : slots) {
    image.rough.push_back(places[slot]);
    target = std::copy_n(&rays[slot * values], values, target);
  }
}

/// Queues the casting and bundling of rays into the strip's results. Returns whether it counts
/// rough bundles.
bool start_bundles(StripStream& strip, const RayCast& request, const FrameLayout& rays,
                   const FrameLayout& bundles) {
  auto* const results = strip.results.reserve<float>(bundles.value_count());
  if (request.bundle.rays() == 1) {
    start_rays(strip, request, rays, results);
    return false;
  }
  const auto ray_values = strip.arena.buffer<float>(rays.value_count(), strip.stream.get());
  const Bundling bundling{start_rays(strip, request, rays, ray_values.data()),
                          {strip.bundle_layout.upload(bundles.layout()), results, bundles.rows()},
                          request.bundle,
                          ceil_div(bundles.columns(bundles.rows()).size(), block_threads)};
  const Grid grid{bundling.blocks_per_row * bundles.rows().size()};
  if (rays.mode() == RenderMode::maximum) {
    launch(strip, bundle_maxima, grid, bundling);
    return false;
  }
  RoughList rough;
  if (!request.is_finished) {
    rough = {
        strip.rough_count.zeroed<Counter>(1),
        strip.rough_places.reserve<PartialImage::Place>(bundles.value_count() / colour_channels),
        strip.rough_rays.reserve<float>(bundles.value_count() * request.bundle.rays())};
  }
  launch(strip, bundle_colours, grid, bundling, rough);
  return !request.is_finished;
}

PendingImage cast_rays(Workspace& workspace, const RayCast& request) {
  const FrameLayout rays =
      FrameLayout::covering(request.shading->mode, request.lattice, request.part, request.rows);
  const FrameLayout bundles = rays.bundled(request.bundle);
  if (rays.value_count() == 0) return [bundles] { return PartialImage{SubFrame(bundles)}; };

  const std::shared_ptr<StripStream> strip = workspace.take_strip_stream();
  std::span<const Counter> rough_count;
  if (start_bundles(*strip, request, rays, bundles))
    rough_count = strip->rough_count.start_download<Counter>(1);
  const auto values = strip->results.start_download<float>(bundles.value_count());
  return [strip, bundles, values, rough_count, size = request.bundle] {
    strip->arena.card().select();
    synchronize(strip->stream.get());
    PartialImage image{SubFrame(bundles)};
    std::ranges::copy(values, image.bundles.values().begin());
    if (!rough_count.empty() && rough_count.front() > 0)
      fetch_rough(*strip, static_cast<Index>(rough_count.front()), size, image);
    return image;
  };
}

const KernelRegistration cast_rays_form(kernel::cast_rays, cast_rays);

}  // namespace
}  // namespace teravox::gpu
