// Holds all that the user has chosen. A saved view stores it, and every request is made from it.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/regions/region.hpp"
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
  Index time = 0;  ///< This is the step of a series.

  friend bool operator==(const CubeName&, const CubeName&) = default;
};

/// An option of a command, such as "--order", with its value as typed. A flag has no value.
struct GivenOption {
  std::string name;
  std::string value;

  friend bool operator==(const GivenOption&, const GivenOption&) = default;
};

inline constexpr std::array deriving_commands{"smooth",  "contsub", "regrid",
                                              "convert", "calc",    "mask"};

/// Records how a derived cube was made, so that a service that lacks it can make it again.
struct Recipe {
  std::string name;    ///< The name includes its @.
  std::string source;  ///< This names an earlier recipe, or is empty for the file.
  std::optional<Box> box;
  double fwhm_pixels = 0;
  Index width_channels = 1;
  /// This is one of deriving_commands. If it is empty, the cube is smoothed by the two widths.
  std::string command = {};
  std::vector<GivenOption> options = {};  ///< They may name earlier recipes.
  std::optional<CubeName> file = {};      ///< If it is set, it stands for the view's own file.

  friend bool operator==(const Recipe&, const Recipe&) = default;
};

/// Maps values to colours in the 3D view. The service chooses what is empty, based on the noise.
struct Look {
  std::optional<Scale> scale;
  TransferFunction function;

  friend bool operator==(const Look& a, const Look& b) {
    const auto fields = [](const TransferPoint& point) {
      return std::tie(point.value, point.colour, point.opacity);
    };
    return a.scale == b.scale && std::ranges::equal(a.function, b.function, {}, fields, fields);
  }
};

struct Viewpoint {
  double azimuth_deg = 30;
  double elevation_deg = 20;
  double zoom = 1;       ///< At 1 the cube and its labels fit, from any side.
  double z_stretch = 1;  ///< At 1 z is as long as the longer sky axis.
  std::optional<Point> center;

  friend bool operator==(const Viewpoint&, const Viewpoint&) = default;
};

struct Clip {
  bool is_on = false;
  double threshold = 4;
  Voxel cell{30, 30, 30};
  Estimator estimator = Estimator::mad;
  bool shows_grid = false;
  bool shows_clients = false;

  friend bool operator==(const Clip&, const Clip&) = default;
};

enum class MainView : std::uint8_t { volume, channel_map, moment_map };
enum class Comparison : std::uint8_t { side_by_side, blink };
enum class MomentVoxels : std::uint8_t { as_in_3d, all, above_sigma, above_value };

struct MomentSettings {
  MomentVoxels voxels = MomentVoxels::as_in_3d;
  double sigmas = 3;
  double value = 0;
  std::string colour_map;  ///< If this or the scale is empty, one is chosen that suits the map.
  std::optional<Scale> scale;

  friend bool operator==(const MomentSettings&, const MomentSettings&) = default;
};

struct ContourSettings {
  Index cube = 0;  ///< This is the id of an open cube.
  /// A channel and a moment have different units. Without levels, the noise or the peak gives some.
  std::vector<double> levels = {};
  std::vector<double> moment_levels = {};

  friend bool operator==(const ContourSettings&, const ContourSettings&) = default;
};

/// Names one velocity of a flow. An empty path stands for the view's own file.
struct VelocityName {
  std::string path;
  std::string hdu;

  friend bool operator==(const VelocityName&, const VelocityName&) = default;
};

struct FlowSettings {
  VelocityName x;
  VelocityName y;
  VelocityName z;
  std::vector<Point> seeds;
  double duration = 100;
  bool follows_time = false;  ///< If so, the lines are pathlines.

  [[nodiscard]] VelocityName& along(int axis) { return *std::array{&x, &y, &z}.at(axis); }
  [[nodiscard]] const VelocityName& along(int axis) const {
    return *std::array{&x, &y, &z}.at(axis);
  }
  friend bool operator==(const FlowSettings&, const FlowSettings&) = default;
};

/// Shapes are never changed in place, so copies of a view share them, and compare them by address.
using SharedShape = std::shared_ptr<const RegionShape>;
/// This takes the place of an index when all the shapes are measured together.
inline constexpr Index all_regions = -1;

/// These are the settings of one open cube.
struct ViewState {
  Index id = 0;  ///< No other open cube has this one. Those opened later have higher ones.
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
  std::optional<Index> surface_cube;  ///< If this is set, the surface is that other open cube's.
  MomentSettings moment_settings;
  std::optional<Range> line_channels;  ///< Moments, fluxes and fits keep to these channels.
  Index gaussians = 0;                 ///< This many are fitted to the spectrum.
  bool shows_lines = false;            ///< The spectrum has labels of lines at the redshift.
  double redshift = 0;
  FlowSettings flow;

  std::optional<MainView> main_view;  ///< The default is 3D for a cube, and the map for an image.
  bool shows_sky_grid = false;
  bool shows_compass = true;
  bool shows_marks = true;
  std::optional<Segment> ruler;
  std::optional<ContourSettings> contours;
  std::vector<Index> compared;  ///< These open cubes are shown with the main map.
  Comparison comparison = Comparison::side_by_side;

  /// Shapes on the sky pass to whichever cube is shown. Those that are given in pixels stay.
  std::vector<SharedShape> regions;
  std::optional<Index> chosen_region;  ///< This is an index, or all_regions.

  friend bool operator==(const ViewState&, const ViewState&) = default;

  /// Returns the look in use. The 3D view's values are in sigma while the sigma clip is on.
  [[nodiscard]] Look& look() { return clip.is_on ? in_sigma : in_values; }
  [[nodiscard]] const Look& look() const { return clip.is_on ? in_sigma : in_values; }
};

/// This is what a saved view holds, and what Undo restores.
struct WholeView {
  ViewState current;
  std::vector<ViewState> others = {};

  friend bool operator==(const WholeView&, const WholeView&) = default;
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
inline constexpr Index most_gaussians = 3;
inline constexpr double least_redshift = -0.5;
inline constexpr double most_redshift = 30;
inline constexpr std::size_t most_placed_seeds = 2000;
inline constexpr std::size_t most_cubes = 32;
inline constexpr std::size_t most_recipes = 256;
inline constexpr std::size_t most_contour_levels = 50;
/// With these two, a view's file stays within the size that is read.
inline constexpr std::size_t most_shapes = 5000;
inline constexpr std::size_t most_vertices = 50'000;
}  // namespace limits

}  // namespace teravox::gui
