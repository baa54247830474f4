// The world coordinates of a regridded cube, whose voxels count from 0.
#pragma once

#include <span>

#include "common/astro/cube_metadata.hpp"

namespace teravox {

class NewGrid {
 public:
  NewGrid(const Wcs& wcs, const Box& box)
      : NewGrid(wcs, box.shape(), to_point(box.begin), {1, 1, 1}) {}
  /// The new voxel 0 lies at `first` among the old ones, and the others follow at each `step`.
  NewGrid(const Wcs& wcs, Voxel shape, Point first, Point step);

  [[nodiscard]] Box box() const { return {{}, shape_}; }

  void take_sky_of(const NewGrid& other);
  /// The line's rest frequency is `rest_frequency_hz`, whatever it was in the other grid.
  void take_channels_of(const NewGrid& other, std::optional<double> rest_frequency_hz);
  /// Gives the grid even channels. Values are in `unit`.
  void set_channels(const LinearAxis& axis, Index count);
  /// Gives the grid a table of channels. Values are in SI units.
  void set_channels(const std::string& spectral_type, std::span<const double> values);

  /// Replaces a cube's box and coordinates.
  void apply_to(CubeMetadata& cube) const;

 private:
  void tabulate(int axis, const std::string& spectral_type, std::span<const double> values);

  HeaderCards cards_;
  std::map<int, LookupTable> tables_;
  Voxel shape_;
};

/// Replaces the coordinates of a cube's grid. The cards have x, y and z as axes 1 to 3.
void adopt_standard_cards(CubeMetadata& cube, const HeaderCards& cards,
                          const std::map<int, LookupTable>& tables);

}  // namespace teravox
