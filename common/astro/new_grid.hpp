// The world coordinates of a regridded cube, whose voxels count from 0.
#pragma once

#include "common/astro/cube_metadata.hpp"

namespace teravox {

class NewGrid {
 public:
  /// Takes a box of a cube in whole blocks of `bin` voxels.
  NewGrid(const Wcs& wcs, const Box& box, Voxel bin = {1, 1, 1});

  [[nodiscard]] Box box() const { return {{}, shape_}; }

  void take_sky_of(const NewGrid& other);
  /// The line's rest frequency is `rest_frequency_hz`, whatever it was in the other grid.
  void take_channels_of(const NewGrid& other, std::optional<double> rest_frequency_hz);
  /// Gives the grid even channels. Values are in `unit`.
  void set_channels(const LinearAxis& axis, Index count);

  /// Replaces a cube's box and coordinates.
  void apply_to(CubeMetadata& cube) const;

 private:
  HeaderCards cards_;
  std::map<int, LookupTable> tables_;
  Voxel shape_;
};

/// Replaces the coordinates of a cube's grid. The cards have x, y and z as axes 1 to 3.
void adopt_standard_cards(CubeMetadata& cube, const HeaderCards& cards,
                          const std::map<int, LookupTable>& tables);

}  // namespace teravox
