// Boxes and points of voxels as they cross the network.
#pragma once

#include "common/geometry/box.hpp"
#include "common/protocol/cube.pb.h"

namespace teravox {

inline wire::VoxelBox to_wire(const Box& box) {
  wire::VoxelBox message;
  for (const int axis : memory_order) {
    message.add_begin(box.begin[axis]);
    message.add_end(box.end[axis]);
  }
  return message;
}

/// Returns an empty box unless the message has three axes.
inline Box box_in(const wire::VoxelBox& message) {
  if (message.begin_size() != 3 || message.end_size() != 3) return {};
  return {{message.begin(0), message.begin(1), message.begin(2)},
          {message.end(0), message.end(1), message.end(2)}};
}

/// Converts the first `count` coordinates of a point.
inline wire::Position to_position(Point point, int count = 3) {
  wire::Position position;
  for (int axis = 0; axis < count; ++axis) position.add_coordinates()->set_value(point[axis]);
  return position;
}

}  // namespace teravox
