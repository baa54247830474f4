// Each client reads its own part of a cube.
#pragma once

#include "common/formats/cubes/fits_file.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct LoadStep {
  static constexpr const char* name = "load";
  using Result = Nothing;

  CubeBox input;  ///< The id that the cube gets, and the box to share out.
  CubeOrigin choice;
  int hdu = 0;
  FileIdentity identity;  ///< Of the file that the server saw.
};

}  // namespace teravox
