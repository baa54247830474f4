// The steps in which each client reads or writes its own part of a file.
#pragma once

#include "common/formats/cubes/cube_reader.hpp"
#include "common/formats/images/shared_image.hpp"
#include "common/steps/step.hpp"
#include "common/steps/storage.hpp"

namespace teravox {

struct LoadStep {
  static constexpr const char* name = "load";
  using Result = Nothing;

  CubeBox input;  ///< This has the id that the cube gets, and the box to share out.
  CubeOrigin origin;
  CubeIdentity identity;  ///< The server saw this when it read the header.
  Storage storage;
  bool is_left_in_its_file = false;
};

/// Starts to bring a cube into the system's page cache, and does not wait for that.
struct ReadAheadStep {
  static constexpr const char* name = "read ahead";
  using Result = Nothing;

  CubeBox input;  ///< The reading stops when this id is released or used again.
  CubeOrigin origin;
  CubeIdentity identity;
};

struct WriteFileStep {
  static constexpr const char* name = "write file";
  using Result = Nothing;

  HoldingId cube = 0;
  SharedImage image;
  HoldingId stencil = 0;  ///< Unless this is 0, the voxels outside it are written as blanks.
};

}  // namespace teravox
