// Holds all that the user has chosen. A saved view stores it, and every request is made from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/rendering/transfer_function.hpp"
#include "common/statistics/mini_map.hpp"
#include "viewer/figures/settings.hpp"

namespace teravox::gui {

using namespace figures;

struct CubeName {
  std::string path;
  std::string hdu = {};
  std::string stokes = {};
  std::optional<double> rest_frequency_hz = {};
  std::string native_velocity = {};  ///< This is "vrad", "vopt" or empty.
  std::optional<double> rest_wavelength_m = {};
  std::optional<Point> beam_deg =
      {};  ///< These are the major and minor axes and the position angle.
  std::string unit = {};
  std::string spectral_unit = {};

  friend bool operator==(const CubeName&, const CubeName&) = default;
};

/// Records how a derived cube was made, so that a service that lacks it can make it again.
struct Recipe {
  std::string name;    ///< The name includes its @.
  std::string source;  ///< This names an earlier recipe, or is empty for the file.
  std::optional<Box> box;
  double fwhm_pixels = 0;
  Index width_channels = 1;
};

/// Maps values to colours in the 3D view. The service chooses what is empty, based on the noise.
struct Look {
  std::optional<Scale> scale;
  TransferFunction function;
};

struct Viewpoint {
  double azimuth_deg = 30;
  double elevation_deg = 20;
  double zoom = 1;       ///< At 1 the cube and its labels fit, from any side.
  double z_stretch = 1;  ///< At 1 z is as long as the longer sky axis.
  std::optional<Point> center;
};

struct Clip {
  bool is_on = false;
  double threshold = 4;
  Voxel cell{30, 30, 30};
  Estimator estimator = Estimator::mad;
  bool shows_grid = false;
  bool shows_clients = false;
};

struct ViewState {
  CubeName file;
  std::vector<Recipe> recipes;
  std::string shown;  ///< This names a recipe, or is empty for the file.
  std::optional<Box> crop;

  Viewpoint viewpoint;
  RenderMode mode = RenderMode::maximum;
  std::string colour_map = "inferno";
  Look in_values;
  Look in_sigma;
  std::optional<Scale> slice_scale;
  Clip clip;

  std::optional<Voxel> crosshair;  ///< If this is empty, the crosshair is in the middle.
  double aperture_radius = 0;      ///< This is in pixels. 0 takes only the crosshair's pixel.
  std::optional<Segment> sight;    ///< If set, the spectrum is along this line of sight.
  std::string spectral_type;       ///< FREQ and the like, or channel_type. Empty means the default.
  std::optional<Segment> pv_path;
  double pv_width = 1;
  std::optional<Index> moment;  ///< This is the moment map's order, or 3 for the peak.
  /// This box surrounds a source. The moment map is limited to it while the crosshair is inside.
  std::optional<Box> moment_box;
  bool shows_channel_noise = false;
  std::optional<double> surface_level;

  /// Returns the look in use. The 3D view's values are in sigma while the sigma clip is on.
  [[nodiscard]] Look& look() { return clip.is_on ? in_sigma : in_values; }
  [[nodiscard]] const Look& look() const { return clip.is_on ? in_sigma : in_values; }
};

/// The viewer accepts values within these limits, both from its controls and from files.
namespace limits {
inline constexpr double least_zoom = 0.05;
inline constexpr double most_zoom = 2000;
inline constexpr double least_z_stretch = 0.05;
inline constexpr double most_z_stretch = 20;
inline constexpr double most_threshold = 1000;
inline constexpr double most_pixels = 9999;
inline constexpr int most_cell = 9'999'999;
}  // namespace limits

}  // namespace teravox::gui
