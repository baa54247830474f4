// The camera of a request, checked and with its defaults filled in.
#pragma once

#include "common/geometry/camera.hpp"
#include "common/protocol/camera.pb.h"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

Camera resolve_camera(Job& job, const wire::CameraSettings& settings,
                      const RequestedCube& requested);

}  // namespace teravox
