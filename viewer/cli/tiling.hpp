// Repeats a cube along its axes. A private service reads it, since loading CFITSIO would triple the
// time that every other command takes to start.
#pragma once

#include "common/formats/images/fits_writer.hpp"
#include "common/geometry/box.hpp"
#include "viewer/cli/command.hpp"

namespace teravox {

/// Returns the shape written.
Voxel write_tiled(const std::string& tile_path, Voxel times, FitsWriter& fits, OutputFile& file,
                  const Invocation& invocation);

/// As float32. In floating point, since an absurd shape may overflow an integer.
inline double bytes_of(Voxel shape) {
  return 4 * to_point(shape).x * to_point(shape).y * to_point(shape).z;
}

}  // namespace teravox
