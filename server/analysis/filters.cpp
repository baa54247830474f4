#include "server/analysis/filters.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace teravox {
namespace {

/// A client smooths whole planes of a piece, so this bounds its scratch memory.
constexpr Index most_plane_voxels = Index{1} << 24;
/// This limits the filters whose every weight is listed, however short the axis is.
constexpr Index widest_listed_filter = 65535;

/// Halves the axis that is longest beside its halo, until a piece and its halo are small enough or
/// the halo is most of them. Rows are cut last.
void cut_for_halos(const Box& box, const Box& bounds, Voxel reach, Index most_voxels,
                   std::vector<Box>& pieces) {
  const Box support = support_of(box, bounds, reach);
  const bool is_too_large = support.volume() > most_voxels;
  const auto slenderness = [&](int axis) {
    if (axis == z_axis && !is_too_large) return 0.0;
    return to_point(box.shape())[axis] /
           static_cast<double>(2 * reach[axis] + (axis == x_axis ? 512 : 1));
  };
  const int axis = std::ranges::max(memory_order, {}, slenderness);
  if ((!is_too_large && support.strides().z <= most_plane_voxels) || slenderness(axis) <= 1) {
    pieces.push_back(box);
    return;
  }
  for (const Index half : {0, 1})
    cut_for_halos(box.with(axis, box.along(axis).share(half, 2)), bounds, reach, most_voxels,
                  pieces);
}

}  // namespace

Index boxcar_width(const Coordinates& coordinates, const wire::Quantity& width, const char* field) {
  const double channels = std::min(coordinates.length_along(z_axis, width, field), 1e15 + 1);
  const Index odd = 2 * static_cast<Index>(channels / 2) + 1;
  if (width.unit() != wire::Quantity::VOXEL || channels == static_cast<double>(odd)) return odd;
  const Index below = greater<Index>(1, static_cast<double>(odd) < channels ? odd : odd - 2);
  throw field_error(
      field,
      fmt::format(" must be an odd number of channels, so that the boxcar is centred; use {} or {}",
                  below, below + 2));
}

Point sky_fwhm(const Coordinates& coordinates, const wire::Quantity& fwhm, const char* field) {
  Point pixels;
  if (fwhm.value() == 0) return pixels;
  for (const int axis : {x_axis, y_axis})
    pixels[axis] = std::min(1e9, coordinates.length_along(axis, fwhm, field));
  return pixels;
}

Smoothing smoothing_of(const Box& bounds, Point widths) {
  const Voxel shape = bounds.shape();
  const std::vector ones(static_cast<std::size_t>(shape.z), 1.0F);
  return {bounds,
          gaussian_weights(widths.x, shape.x),
          gaussian_weights(widths.y, shape.y),
          lesser(static_cast<Index>(widths.z) / 2, shape.z - 1),
          bounds.begin.z,
          ones,
          ones};
}

void pad_with_zeros(Smoothing& smoothing, Point widths) {
  if (std::max({widths.x, widths.y, widths.z}) > widest_listed_filter)
    throw field_error("pad_zeros",
                      fmt::format(" takes widths of up to {} voxels", widest_listed_filter));
  smoothing.zeros = Smoothing::Zeros::beyond_bounds;
  // The part of a filter that is wider than the cube now has weight too.
  const Voxel shape = smoothing.bounds.shape();
  constexpr Index endless = std::numeric_limits<Index>::max();
  smoothing.x_weights = folded_weights(gaussian_weights(widths.x, endless), shape.x);
  smoothing.y_weights = folded_weights(gaussian_weights(widths.y, endless), shape.y);
  if (const auto width = static_cast<std::size_t>(widths.z);
      std::cmp_greater(width / 2, smoothing.z_reach))
    set_z_weights(smoothing, std::vector(width, 1.0));
}

void set_z_weights(Smoothing& smoothing, std::span<const double> weights) {
  if (weights.size() % 2 == 0 || std::ssize(weights) > widest_listed_filter)
    throw field_error("weights_z",
                      fmt::format(" takes an odd number of weights, up to {}, and not {}",
                                  widest_listed_filter, weights.size()),
                      Fault::usage);
  double sum = 0;
  double size = 0;
  for (const double weight : weights) {
    sum += weight;
    size += std::abs(weight);
  }
  if (!(std::abs(sum) > 1e-4 * size))
    throw field_error("weights_z",
                      " takes finite weights whose sum is not near 0, since they are divided by it",
                      Fault::usage);
  // Scaling by a power of 2 is exact, so weights that cancel beside a blank still do.
  std::vector<float> reversed(weights.size());
  std::ranges::transform(weights, reversed.rbegin(), [&](double weight) {
    return static_cast<float>(std::scalbn(weight, -1 - std::ilogb(size)));
  });
  smoothing.z_weights = folded_weights(reversed, smoothing.bounds.shape().z);
  smoothing.z_reach = std::ssize(smoothing.z_weights) / 2;
}

BorrowingWork smoothing_work(const Box& bounds, Voxel reach, std::function<Box(int client)> share) {
  return {std::move(share), [=](const Box& piece) { return support_of(piece, bounds, reach); },
          [=](const Box& box, Index most_voxels) {
            std::vector<Box> pieces;
            cut_for_halos(box, bounds, reach, most_voxels, pieces);
            return pieces;
          }};
}

}  // namespace teravox
