// The images that clients composite. They hold bundles of rays, so they scale with the screen.
#pragma once

#include <memory>
#include <vector>

#include "common/rendering/sub_frame.hpp"

namespace teravox {

/// A bundle is rough if a channel of its rays has a larger standard deviation than this. Blending
/// two smooth bundles then errs by at most its square, and a smooth and a rough one by half of it.
inline constexpr float most_smooth_spread = 1.0F / 64;

/// A bundle holds the maximum of its rays, or their mean colour. Blending two means errs by the
/// covariance of the rays behind them, so a *rough* bundle, whose rays differ, keeps them too.
struct PartialImage {
  struct Place {
    Index row;
    Index column;

    friend auto operator<=>(const Place&, const Place&) = default;
  };

  SubFrame bundles;
  std::vector<Place> rough = {};  ///< These are the rough bundles, in ascending order.
  /// This holds all the rays of each rough bundle, one channel after another.
  RawVector<float> rough_rays = {};

  /// Returns the number of values that each rough bundle has in `rough_rays`.
  [[nodiscard]] Index rough_size() const {
    return rough.empty() ? 0 : std::ssize(rough_rays) / std::ssize(rough);
  }
  /// Returns the rays of a rough bundle, or null for a smooth one.
  [[nodiscard]] const float* rays_at(Place place) const;
  [[nodiscard]] PartialImage cut(Range rows) const;
  /// The strips must be in ascending order, and share no row.
  static PartialImage joined(const std::vector<PartialImage>& strips);

  /// A packed image can be blended where it lies, in a message or in another client's memory.
  [[nodiscard]] Index packed_size() const;
  void pack_into(std::byte* target) const;
  [[nodiscard]] Bytes packed() const;
  static PartialImage seen_in(const std::shared_ptr<std::byte>& packed);
  static PartialImage seen_in(Bytes packed);
};

}  // namespace teravox
