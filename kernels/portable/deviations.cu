// Marks the voxels that count with their noise, and sums their covariances along spectra.

#include <cmath>

#include "kernels/api/deviations.hpp"
#include "kernels/portable/voxel_choice.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

template <class Rule>
struct MarkVoxel {
  VoxelView view;
  Voxel corner;
  Rule rule;
  const Range* spans;
  const double* sigmas;
  VoxelView variance;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const {
    const float sigma = variance.voxels != nullptr ? std::sqrt(*variance.at(voxel))
                                                   : static_cast<float>(sigmas[voxel.z - corner.z]);
    const bool is_inside = spans == nullptr || spans[voxel.y - corner.y].contains(voxel.x);
    *target.at(voxel) = is_inside && rule.counts(*view.at(voxel), voxel) ? sigma : 0;
  }
};

void mark_deviations(Resources& resources, const MarkDeviations& request,
                     const VoxelTarget& target) {
  if (request.chunk.empty()) return;
  DeviceArray<Range> spans(resources, request.spans);
  const double* const sigmas = on_device(resources, request.sigmas);
  with_rule(request.choice, request.chunk, [&](auto rule) {
    for_each_place(resources, request.chunk,
                   MarkVoxel<decltype(rule)>{request.view, request.chunk.begin, rule,
                                             request.spans.empty() ? nullptr : spans.data(), sigmas,
                                             request.variance, target});
  });
  finish(resources);
}

// NOLINTBEGIN(*-c-arrays)

template <int Terms>
struct SumColumns {
  using Lanes = double[spectra_at_once];
  static constexpr int products = Terms * (Terms + 1) / 2;

  const float* deviations;
  Index pixels;
  Index channels;
  Index lags;
  const double* weights;
  const double* places;
  const double* correlation;
  double* figures;

  /// A pivot among the pixel's own voxels keeps the fourth powers of their places from cancelling.
  TERAVOX_HOST_DEVICE void find_pivots(const float* column, int size, Lanes& pivots) const {
    Lanes totals{};
    for (Index z = 0; z < channels; ++z) {
      for (int lane = 0; lane < size; ++lane) {
        totals[lane] += column[z * pixels + lane];
        pivots[lane] += column[z * pixels + lane] * places[z];
      }
    }
    for (int lane = 0; lane < size; ++lane)
      pivots[lane] = totals[lane] > 0 ? pivots[lane] / totals[lane] : 0;
  }

  /// Adds one channel's terms, times a factor, to the sums.
  TERAVOX_HOST_DEVICE void add_terms(const float* column, int size, const Lanes& pivots, Index z,
                                     double factor, Lanes (&sums)[Terms]) const {
    const double weight = factor * weights[z];
    const double place = places[z];
    for (int lane = 0; lane < size; ++lane) {
      double term = weight * column[z * pixels + lane];
      for (int power = 0; power < Terms; ++power) {
        sums[power][lane] += term;
        term *= place - pivots[lane];
      }
    }
  }

  TERAVOX_HOST_DEVICE void operator()(Voxel group) const {
    const Index first = group.y * spectra_at_once;
    const int size = group_size(pixels - first);
    const float* const column = deviations + first;
    Lanes pivots{};
    if constexpr (Terms > 1) find_pivots(column, size, pivots);
    Lanes form[products]{};
    for (Index z = 0; z < channels; ++z) {
      int counted = 0;
      for (int lane = 0; lane < size; ++lane) counted += column[z * pixels + lane] != 0 ? 1 : 0;
      if (counted == 0) continue;
      // A channel pairs once with itself, and twice with each earlier one.
      Lanes partners[Terms]{};
      for (Index lag = 0; lag <= lesser(lags, z); ++lag)
        add_terms(column, size, pivots, z - lag, lag == 0 ? 1 : 2 * correlation[lag - 1], partners);
      add_products(column + z * pixels, size, pivots, z, partners, form);
    }
    for (int lane = 0; lane < size; ++lane) {
      double* const own = figures + (first + lane) * ColumnVariance::figures_for(Terms);
      for (int product = 0; product < products; ++product) own[product] = form[product][lane];
      if constexpr (Terms > 1) own[ColumnVariance::pivot] = pivots[lane];
    }
  }

  TERAVOX_HOST_DEVICE void add_products(const float* row, int size, const Lanes& pivots, Index z,
                                        const Lanes (&partners)[Terms],
                                        Lanes (&form)[products]) const {
    const double weight = weights[z];
    const double place = places[z];
    for (int lane = 0; lane < size; ++lane) {
      const double own0 = weight * row[lane];
      form[ColumnVariance::c0c0][lane] += own0 * partners[0][lane];
      if constexpr (Terms > 1) {
        const double own1 = own0 * (place - pivots[lane]);
        const double own2 = own1 * (place - pivots[lane]);
        form[ColumnVariance::c0c1][lane] += own0 * partners[1][lane] + own1 * partners[0][lane];
        form[ColumnVariance::c0c2][lane] += own0 * partners[2][lane] + own2 * partners[0][lane];
        form[ColumnVariance::c1c1][lane] += own1 * partners[1][lane];
        form[ColumnVariance::c1c2][lane] += own1 * partners[2][lane] + own2 * partners[1][lane];
        form[ColumnVariance::c2c2][lane] += own2 * partners[2][lane];
      }
    }
  }
};

// NOLINTEND(*-c-arrays)

RawVector<double> column_variances(Resources& resources, const VoxelView& deviations,
                                   const ColumnWeights& columns) {
  const Index pixels = deviations.stored.strides().z;
  const Index channels = deviations.stored.shape().z;
  std::vector<double> lists;
  for (const std::span<const double> list : {columns.weights, columns.places, columns.correlation})
    lists.insert(lists.end(), list.begin(), list.end());
  const double* const weights = on_device(resources, lists);
  const Box groups{{}, {1, ceil_div(pixels, spectra_at_once), 1}};
  const Index count = pixels * ColumnVariance::figures_for(columns.terms);
  return collect<double>(resources, count, [&](double* figures) {
    const auto sum = [&](auto terms) {
      for_each_place(resources, groups,
                     SumColumns<decltype(terms)::value>{
                         deviations.voxels, pixels, channels, std::ssize(columns.correlation),
                         weights, weights + channels, weights + 2 * channels, figures});
    };
    columns.terms == 1 ? sum(std::integral_constant<int, 1>{})
                       : sum(std::integral_constant<int, 3>{});
  });
}

const KernelRegistration mark_deviations_form(kernel::mark_deviations, mark_deviations);
const KernelRegistration column_variances_form(kernel::column_variances, column_variances);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
