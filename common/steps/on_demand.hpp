// The steps that set up an on-demand cube.
#pragma once

#include "common/formats/cubes/cube_reader.hpp"
#include "common/steps/processing.hpp"
#include "common/steps/storage.hpp"

namespace teravox {

/// Gives one client its own store for the box of an input that it needs, in that input's
/// coordinates. Later steps set its voxels, unless they are streamed from the cube's file.
struct HoldInputStep {
  static constexpr const char* name = "hold input";
  using Result = Nothing;

  HoldingId cube = 0;
  Box box;
  Storage storage;
  CubeOrigin origin = {};  ///< This names no file if the store is to start unset.
  CubeIdentity identity = {};
};

/// Makes a cube whose voxels are worked out whenever they are read. Each client must have all that
/// its sub-cube and halo need of the inputs.
struct DefineCubeStep {
  static constexpr const char* name = "define cube";
  using Result = Nothing;

  HoldingId cube = 0;
  Box divided;  ///< The partition divides this box,
  Box box;      ///< and is then cut to this one.
  Storage storage;
  bool has_streamed_inputs = false;
  Program program;
  std::vector<EvaluateStep::Input> inputs;
  std::vector<HoldingId> input_cubes;  ///< An input that covers nothing has the id 0.
};

}  // namespace teravox
