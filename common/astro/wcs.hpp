// World coordinates, on wcslib. The sky and the spectral axis are kept apart, so that either works
// when the other is missing or broken.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>
#include "common/astro/sky_frames.hpp"
#include "common/astro/world_axes.hpp"

struct wcsprm;

namespace teravox {

/// These settings override the header.
struct SpectralOverrides {
  std::optional<double> rest_frequency_hz;
  std::string native_velocity;  ///< This is "VRAD", "VOPT" or empty.
  std::string unit = {};        ///< Unless it is empty, this replaces the CUNIT of the z axis.

  friend bool operator==(const SpectralOverrides&, const SpectralOverrides&) = default;
};

struct PixelPosition {
  double x = 0;
  double y = 0;
};

/// An axis that is neither sky nor spectral, such as time or Faraday depth.
struct LinearAxis {
  std::string type;
  std::string unit;
  double first = 0;  ///< This is the value at voxel 0.
  double step = 1;

  [[nodiscard]] double at(double voxel) const { return first + step * voxel; }
};

/// A Wcs is thread-safe. Conversions return nothing outside the projection or the lookup table.
class Wcs {
 public:
  Wcs(const WorldAxes& world, const SpectralOverrides& overrides,
      std::vector<std::string>& warnings);

  /// Builds only the sky coordinates, from cards that cards() returned.
  explicit Wcs(const HeaderCards& standard_cards);

  [[nodiscard]] bool has_sky() const { return sky_ != nullptr; }
  /// Returns ICRS, FK5, FK4, GALACTIC and so on, or "" if there are no sky coordinates.
  [[nodiscard]] std::string sky_frame() const;
  [[nodiscard]] std::optional<double> equinox() const;
  /// Returns the frame with its equinox, such as "FK4 1950".
  [[nodiscard]] std::string frame_text() const;
  /// Returns nothing if there are no sky coordinates, or if their frame cannot be converted.
  [[nodiscard]] std::optional<SkyFrame> known_frame() const;
  /// Says whether both have the very same sky coordinates, with no distortion. Both must have some.
  [[nodiscard]] bool has_the_sky_of(const Wcs& other) const;
  [[nodiscard]] bool is_equatorial() const;
  /// Says whether the projection is SIN or NCP, in which interferometers make their images.
  [[nodiscard]] bool is_orthographic() const;
  [[nodiscard]] bool longitude_is_x() const;
  /// Says whether the sky coordinates have SIP, TPV or other distortion terms.
  [[nodiscard]] bool is_distorted() const;
  [[nodiscard]] std::optional<SkyPosition> sky_at(PixelPosition pixel) const;
  [[nodiscard]] std::optional<PixelPosition> pixel_at(SkyPosition position) const;
  /// Returns a pixel's step along x and along y, as degrees east and north in the projection plane.
  [[nodiscard]] std::array<SkyPosition, 2> pixel_steps() const;

  /// Returns a pixel's area in the projection plane, which is its solid angle at the reference
  /// point.
  [[nodiscard]] double pixel_square_deg() const;
  /// Returns the solid angle of the pixel at a place. Off the projection, it is the area above.
  [[nodiscard]] double pixel_square_deg(PixelPosition pixel) const;
  [[nodiscard]] std::optional<double> separation_deg(PixelPosition from, PixelPosition to) const;

  /// The spectral axis is z, except in a 2D image, where it may be x or y.
  [[nodiscard]] int spectral_axis() const { return spectral_axis_; }
  /// Returns FREQ, VRAD, VOPT, WAVE and so on, or "" if there is no spectral axis.
  [[nodiscard]] std::string spectral_type() const;
  /// Returns spectral_type() if the spectral axis is z, and "" otherwise.
  [[nodiscard]] std::string channel_type() const {
    return spectral_axis_ == z_axis ? spectral_type() : "";
  }
  [[nodiscard]] const std::string& specsys() const { return specsys_; }
  [[nodiscard]] std::optional<double> rest_frequency_hz() const { return rest_frequency_hz_; }
  /// Spectral values are in SI units.
  [[nodiscard]] std::optional<double> spectral_at(double channel) const;
  [[nodiscard]] std::optional<double> channel_at(double spectral) const;

  /// Returns nothing unless the axis has a type, a unit and a step, and no other is mixed with it.
  [[nodiscard]] std::optional<LinearAxis> linear_axis(int axis) const;

  /// Returns standard cards for x, y and z as axes 1 to 3. A tabulated axis is left out.
  [[nodiscard]] const HeaderCards& cards() const { return cards_; }
  /// Returns cards() with another spectral type, or nothing if only a table can describe that axis.
  [[nodiscard]] std::optional<HeaderCards> cards_as(const std::string& type) const;
  [[nodiscard]] bool is_tabulated() const;

  struct Free {
    void operator()(wcsprm* wcs) const;
  };
  using Handle = std::unique_ptr<wcsprm, Free>;

 private:
  void adopt_sky(const WorldAxes& world, const wcsprm* all, std::vector<std::string>& warnings);
  void adopt_spectral(const WorldAxes& world, const wcsprm& all, const SpectralOverrides& overrides,
                      std::vector<std::string>& warnings);
  void collect_plain_cards(const WorldAxes& world, int axis);
  void collect_cards(const WorldAxes& world);

  mutable std::mutex mutex_;  ///< wcslib writes to its structs while it converts.
  Handle sky_;
  Handle spectral_;
  int spectral_axis_ = z_axis;
  double unit_in_si_ = 1;  ///< wcslib leaves the values of a table in their own unit.
  std::string specsys_;
  std::optional<double> rest_frequency_hz_;
  HeaderCards cards_;
  std::array<bool, 3> is_plain_{};  ///< Such an axis has a usable description of no known kind.
};

}  // namespace teravox
