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

/// What the user knows better than the header.
struct SpectralOverrides {
  std::optional<double> rest_frequency_hz;
  std::string native_velocity;  ///< "VRAD", "VOPT" or empty.
};

struct PixelPosition {
  double x = 0;
  double y = 0;
};

/// Any thread may use one. Conversions give nothing where the projection or table ends.
class Wcs {
 public:
  Wcs(const WorldAxes& world, const SpectralOverrides& overrides,
      std::vector<std::string>& warnings);

  /// The sky alone, from what cards() gave.
  explicit Wcs(const HeaderCards& standard_cards);

  [[nodiscard]] bool has_sky() const { return sky_ != nullptr; }
  /// ICRS, FK5, FK4, GALACTIC and so on. Empty without a sky.
  [[nodiscard]] std::string sky_frame() const;
  [[nodiscard]] std::optional<double> equinox() const;
  /// Returns the frame with its equinox, such as "FK4 1950".
  [[nodiscard]] std::string frame_text() const;
  [[nodiscard]] bool is_equatorial() const;
  [[nodiscard]] bool longitude_is_x() const;
  /// Whether the sky has SIP, TPV or other distortion terms.
  [[nodiscard]] bool is_distorted() const;
  [[nodiscard]] std::optional<SkyPosition> sky_at(PixelPosition pixel) const;
  [[nodiscard]] std::optional<PixelPosition> pixel_at(SkyPosition position) const;
  /// One step along x and one along y, in the projection's plane, as degrees east and north.
  [[nodiscard]] std::array<SkyPosition, 2> pixel_steps() const;

  [[nodiscard]] double pixel_square_deg() const;
  [[nodiscard]] std::optional<double> separation_deg(PixelPosition from, PixelPosition to) const;

  /// z, except in an image that has a spectral axis.
  [[nodiscard]] int spectral_axis() const { return spectral_axis_; }
  /// FREQ, VRAD, VOPT, WAVE and so on. Empty without a spectral axis.
  [[nodiscard]] std::string spectral_type() const;
  /// The same, but empty unless that axis is z.
  [[nodiscard]] std::string channel_type() const {
    return spectral_axis_ == z_axis ? spectral_type() : "";
  }
  [[nodiscard]] const std::string& specsys() const { return specsys_; }
  [[nodiscard]] std::optional<double> rest_frequency_hz() const { return rest_frequency_hz_; }
  /// In SI units.
  [[nodiscard]] std::optional<double> spectral_at(double channel) const;
  [[nodiscard]] std::optional<double> channel_at(double spectral) const;

  /// Standard cards for x, y and z as axes 1 to 3. A tabulated axis is left out.
  [[nodiscard]] const HeaderCards& cards() const { return cards_; }
  /// The same with the spectral axis in another type. Nothing if only a table can describe that.
  [[nodiscard]] std::optional<HeaderCards> cards_as(const std::string& type) const;
  [[nodiscard]] bool is_tabulated() const;

  struct Free {
    void operator()(wcsprm* wcs) const;
  };
  using Handle = std::unique_ptr<wcsprm, Free>;

 private:
  void adopt_sky(const WorldAxes& world, const wcsprm& all, std::vector<std::string>& warnings);
  void adopt_spectral(const WorldAxes& world, const wcsprm& all, const SpectralOverrides& overrides,
                      std::vector<std::string>& warnings);
  void collect_cards(const WorldAxes& world);

  mutable std::mutex mutex_;  ///< wcslib writes to its structs while it converts.
  Handle sky_;
  Handle spectral_;
  int spectral_axis_ = z_axis;
  double table_to_si_ = 1;
  std::string specsys_;
  std::optional<double> rest_frequency_hz_;
  HeaderCards cards_;
};

}  // namespace teravox
