// Repeats a cube along its axes. A private service reads the cube, because linking CFITSIO here
// would triple the start-up time of every other command.
#pragma once

#include "common/formats/images/fits_writer.hpp"
#include "common/geometry/box.hpp"
#include "viewer/cli/command.hpp"

namespace teravox {

/// Repeats the cube `times` times along each axis, and returns the shape that was written.
Voxel write_tiled(const std::string& tile_path, Voxel times, FitsWriter& fits, OutputFile& file,
                  const Invocation& invocation);

/// Returns the size of a float32 cube. It is a double, since a huge shape may overflow an integer.
inline double bytes_of(Voxel shape) {
  return 4 * to_point(shape).x * to_point(shape).y * to_point(shape).z;
}

}  // namespace teravox
