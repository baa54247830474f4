// A region as its DS9 or CRTF text gives it, before it is laid on any cube.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/astro/sky_frames.hpp"
#include "common/base/error.hpp"
#include "common/base/host_device.hpp"

namespace teravox {

inline constexpr Index most_region_bytes = 8'000'000;
inline constexpr Index most_region_shapes = 100'000;
inline constexpr Index most_region_points = 1'000'000;

/// Both numbers count from 1.
struct TextPlace {
  Index line = 1;
  Index column = 1;

  /// Returns the cause after the line and the column.
  [[nodiscard]] std::string remark(const std::string& cause) const;
  [[nodiscard]] Error error(const std::string& cause) const { return Error(remark(cause)); }
};

struct RegionValue {
  enum class Unit : std::uint8_t {
    bare,  ///< The format gives it a meaning, so a shape has no such value.
    pixel,
    degree,
    hour,
    sexagesimal,  ///< These are hours for a right ascension, and degrees for anything else.
  };

  double value = 0;
  Unit unit = Unit::bare;

  [[nodiscard]] bool is_pixel() const { return unit == Unit::pixel; }
};

/// Either both coordinates are pixels, counted from 0, or they are a longitude and a latitude.
struct RegionPoint {
  RegionValue x;
  RegionValue y;
};

/// Half the size of an ellipse or a box, along its first axis and across it.
struct HalfAxes {
  double along = 0;
  double across = 0;
};

/// The part of the spectral axis that a CRTF shape applies to.
struct RegionRange {
  enum class Unit : std::uint8_t { channel, hertz, metre_per_second };

  Unit unit = Unit::channel;
  double first = 0;
  double last = 0;
};

/// What a CRTF shape says of the axes other than the sky. Whatever is empty is the cube's own.
struct RegionPlanes {
  std::optional<RegionRange> range;
  std::string velocity_type;  ///< This is VRAD, VOPT or VELO.
  std::optional<double> rest_frequency_hz;
  std::string specsys;
  std::string stokes;  ///< These are names such as I, with commas between them.
};

struct RegionShape {
  /// A circle is an ellipse, and a path is a line or a polyline, which has no area.
  enum class Kind : std::uint8_t { ellipse, box, polygon, path };

  Kind kind = Kind::ellipse;
  TextPlace place;
  bool adds = true;                 ///< If not, it takes its voxels from the shapes before it.
  std::optional<SkyFrame> frame;    ///< This is empty if the text names none.
  std::vector<RegionPoint> points;  ///< These are the vertices, or the one centre.

  HalfAxes outer;
  HalfAxes hole;                    ///< This is 0 unless the shape is an annulus.
  bool is_sized_in_pixels = false;  ///< If not, the half axes are in degrees.
  /// The first axis is turned from west through north if it is on the sky, else from x toward y.
  double angle_deg = 0;
  bool is_turned_on_sky = false;

  RegionPlanes planes;
  std::string label;
};

struct Region {
  std::vector<RegionShape> shapes;
  std::vector<std::string> warnings;
  /// This is the first use of DS9's physical pixels, which some headers set apart from the image's.
  std::optional<TextPlace> physical_pixels;
};

/// Reads DS9 or CRTF text in UTF-8. Errors start with the line and the column.
Region parse_region(std::string_view text);

}  // namespace teravox
