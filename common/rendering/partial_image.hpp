// What clients composite: a sub-frame of bundles of rays, whose size follows the screen's.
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
  std::vector<Place> rough = {};  ///< Ascending.
  /// For each rough bundle, all its rays in one channel after another.
  RawVector<float> rough_rays = {};

  /// The values that a rough bundle has.
  [[nodiscard]] Index rough_size() const {
    return rough.empty() ? 0 : std::ssize(rough_rays) / std::ssize(rough);
  }
  /// Null for a smooth bundle.
  [[nodiscard]] const float* rays_at(Place place) const;
  [[nodiscard]] PartialImage cut(Range rows) const;
  /// The strips ascend, and share no row.
  static PartialImage joined(const std::vector<PartialImage>& strips);

  /// Its packed form can be blended where it lies, in a message or in another client's memory.
  [[nodiscard]] Index packed_size() const;
  void pack_into(std::byte* target) const;
  [[nodiscard]] Bytes packed() const;
  static PartialImage seen_in(const std::shared_ptr<std::byte>& packed);
  static PartialImage seen_in(Bytes packed);
};

}  // namespace teravox
