#include "kernels/image/bundles.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/image/blend.hpp"

namespace teravox {

namespace {

constexpr int colour_channels = channel_count(RenderMode::colour);

Range rays_of(Range bundles, Index per_bundle) {
  return {bundles.begin * per_bundle, bundles.end * per_bundle};
}

/// Calls `visit(values, first, count)` for one channel of each row of rays in a row of bundles.
/// `first` counts from the first ray of `columns`.
template <class Visit>
void for_each_ray_row(const SubFrame& rays, Range rows, Range columns, int channel, Visit visit) {
  for (Index row = rows.begin; row < rows.end; ++row) {
    const Range covered = rays.row(row).columns;
    const Range used = overlap(covered, columns);
    if (!used.empty())
      visit(rays.channel(row, channel) + (used.begin - covered.begin), used.begin - columns.begin,
            used.size());
  }
}

void bundle_maxima(const SubFrame& rays, ScreenCellSize bundle, Index row, SubFrame& bundles) {
  const Range columns = rays_of(bundles.row(row).columns, bundle.columns);
  std::vector<float> maxima(static_cast<std::size_t>(columns.size()), -infinity);
  for_each_ray_row(rays, rays_of({row, row + 1}, bundle.rows), columns, 0,
                   [&](const float* values, Index first, Index count) {
                     for (Index i = 0; i < count; ++i)
                       maxima[first + i] = greater(maxima[first + i], values[i]);
                   });
  float* target = bundles.channel(row, 0);
  for (auto ray = maxima.begin(); ray != maxima.end(); ray += bundle.columns)
    *target++ = *std::max_element(ray, ray + bundle.columns);
}

/// Returns the stretches of a row of bundles in which any ray has met anything.
std::vector<Range> lit_bundles(const SubFrame& rays, ScreenCellSize bundle, Index row,
                               Range covered) {
  constexpr Index stretch = 8;
  std::vector<Range> lit;
  for (Index first = covered.begin; first < covered.end; first += stretch) {
    const Range some{first, lesser(first + stretch, covered.end)};
    int dimmed = 0;
    for_each_ray_row(rays, rays_of({row, row + 1}, bundle.rows), rays_of(some, bundle.columns),
                     transmittance_channel, [&](const float* clear, Index /*first*/, Index count) {
                       for (Index i = 0; i < count; ++i) dimmed |= clear[i] < 1 ? 1 : 0;
                     });
    if (dimmed == 0) continue;
    if (lit.empty() || lit.back().end < first) lit.push_back(some);
    lit.back().end = some.end;
  }
  return lit;
}

/// Sets a stretch of a row's bundles, and lists the columns of those that are rough.
void bundle_stretch(const SubFrame& rays, ScreenCellSize bundle, Index row, Range some,
                    SubFrame& bundles, std::vector<Index>& rough) {
  const Range columns = rays_of(some, bundle.columns);
  const float weight = 1 / static_cast<float>(bundle.rays());
  std::vector<float> memory(static_cast<std::size_t>(2 * columns.size() + some.size()));
  float* const sums = memory.data();
  float* const squares = sums + columns.size();
  float* const variances = squares + columns.size();
  for (int channel = 0; channel < colour_channels; ++channel) {
    // Sums are of the difference from an empty ray, which the rays not covered leave alone.
    const float empty = empty_ray(RenderMode::colour, channel);
    std::fill(sums, variances, 0.0F);
    for_each_ray_row(rays, rays_of({row, row + 1}, bundle.rows), columns, channel,
                     [&](const float* values, Index first, Index count) {
                       for (Index i = 0; i < count; ++i) {
                         sums[first + i] += values[i] - empty;
                         squares[first + i] += (values[i] - empty) * (values[i] - empty);
                       }
                     });
    float* const means =
        bundles.channel(row, channel) + (some.begin - bundles.row(row).columns.begin);
    for (Index i = 0; i < some.size(); ++i) {
      const auto mean_of = [&](const float* values) {
        const float* const first = values + i * bundle.columns;
        return weight * std::accumulate(first, first + bundle.columns, 0.0F);
      };
      const float mean = mean_of(sums);
      means[i] = empty + mean;
      variances[i] = greater(variances[i], mean_of(squares) - mean * mean);
    }
  }
  for (Index i = 0; i < some.size(); ++i) {
    if (variances[i] > most_smooth_spread * most_smooth_spread) rough.push_back(some.begin + i);
  }
}

/// Returns the columns of the rough bundles.
std::vector<Index> bundle_colours(const SubFrame& rays, ScreenCellSize bundle, Index row,
                                  SubFrame& bundles) {
  const Range covered = bundles.row(row).columns;
  for (int channel = 0; channel < colour_channels; ++channel)
    std::fill_n(bundles.channel(row, channel), covered.size(),
                empty_ray(RenderMode::colour, channel));
  std::vector<Index> rough;
  for (const Range some : lit_bundles(rays, bundle, row, covered))
    bundle_stretch(rays, bundle, row, some, bundles, rough);
  return rough;
}

void copy_rays(const SubFrame& rays, ScreenCellSize bundle, PartialImage::Place place,
               float* target) {
  for (int channel = 0; channel < colour_channels; ++channel) {
    for (Index row = 0; row < bundle.rows; ++row) {
      for (Index column = 0; column < bundle.columns; ++column)
        *target++ =
            rays.at(place.row * bundle.rows + row, place.column * bundle.columns + column, channel);
    }
  }
}

/// `rays` has room for `count` rays in each channel.
void blend_rough(const std::vector<PartialImage>& images, PartialImage::Place place, Index count,
                 float* rays) {
  float* const clear = rays + transmittance_channel * count;
  std::fill(rays, clear, 0.0F);
  std::fill_n(clear, count, 1.0F);
  for (const PartialImage& image : images) {
    if (!image.bundles.row(place.row).columns.contains(place.column)) continue;
    const float* const own = image.rays_at(place);
    for (int channel = 0; channel < colour_channels; ++channel) {
      const float mean = image.bundles.at(place.row, place.column, channel);
      for (Index ray = 0; ray < count; ++ray) {
        const float seen = clear[ray] * (own == nullptr ? mean : own[channel * count + ray]);
        float& value = rays[channel * count + ray];
        value = channel == transmittance_channel ? seen : value + seen;
      }
    }
  }
}

}  // namespace

PartialImage bundle_rays(ThreadPool& pool, SubFrame rays, ScreenCellSize bundle,
                         bool are_finished) {
  if (bundle.rays() == 1) return {std::move(rays)};
  PartialImage image{SubFrame(rays.bundled(bundle))};
  const Range rows = image.bundles.rows();
  std::vector<std::vector<Index>> rough(static_cast<std::size_t>(rows.size()));
  pool.for_each(rows.size(), [&](Index index, int /*worker*/) {
    if (rays.mode() == RenderMode::maximum) {
      bundle_maxima(rays, bundle, rows.begin + index, image.bundles);
    } else {
      rough[index] = bundle_colours(rays, bundle, rows.begin + index, image.bundles);
    }
  });
  if (are_finished) return image;

  for (Index index = 0; index < rows.size(); ++index) {
    for (const Index column : rough[index]) image.rough.push_back({rows.begin + index, column});
  }
  const Index size = colour_channels * bundle.rays();
  image.rough_rays.resize(image.rough.size() * size);
  pool.for_each_band({0, std::ssize(image.rough)}, 1024, [&](Range band) {
    for (Index index = band.begin; index < band.end; ++index)
      copy_rays(rays, bundle, image.rough[index], &image.rough_rays[index * size]);
  });
  return image;
}

PartialImage blend_bundles(ThreadPool& pool, const std::vector<PartialImage>& images) {
  if (images.size() == 1) return images.front();
  PartialImage result;
  std::vector<SubFrame> bundles;
  Index size = 0;
  for (const PartialImage& image : images) {
    bundles.push_back(image.bundles);
    size = greater(size, image.rough_size());
    const auto added =
        result.rough.insert(result.rough.end(), image.rough.begin(), image.rough.end());
    std::ranges::inplace_merge(result.rough, added);
  }
  result.bundles = blend_sub_frames(pool, bundles);
  result.rough.erase(std::ranges::unique(result.rough).begin(), result.rough.end());
  result.rough_rays.resize(result.rough.size() * size);
  const Index count = size / colour_channels;
  pool.for_each_band({0, std::ssize(result.rough)}, 1024, [&](Range band) {
    for (Index index = band.begin; index < band.end; ++index) {
      const PartialImage::Place place = result.rough[index];
      float* rays = &result.rough_rays[index * size];
      blend_rough(images, place, count, rays);
      for (int channel = 0; channel < colour_channels; ++channel, rays += count) {
        result.bundles.values()[result.bundles.row(place.row).index_of(channel, place.column)] =
            static_cast<float>(std::accumulate(rays, rays + count, 0.0) /
                               static_cast<double>(count));
      }
    }
  });
  return result;
}

}  // namespace teravox
