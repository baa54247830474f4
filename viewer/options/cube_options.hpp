// The options that every cube command has, and those of a camera.
#pragma once

#include "common/options/options.hpp"
#include "common/protocol/camera.pb.h"
#include "common/protocol/cube.pb.h"

namespace teravox {

void declare_cube(Options& options, wire::CubeRef& cube);
/// The same without the cube's name.
void declare_cube_choice(Options& options, wire::CubeRef& cube);

void declare_camera(Options& options, wire::CameraSettings& camera);

/// Starts as TERAVOX_SERVER has it.
void declare_server(Options& options, std::string& server);

}  // namespace teravox
