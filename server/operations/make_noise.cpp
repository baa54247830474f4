// Makes a cube of noise in the clients' memory, without a file.

#include "common/base/text.hpp"
#include "common/protocol/operations/make_noise.pb.h"
#include "common/steps/calibration.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

Box box_of(const wire::MakeNoiseRequest& request) {
  constexpr Index longest = Index{1} << 20;
  const auto& shape = request.shape();
  const auto is_length = [](Index length) { return length >= 1 && length <= longest; };
  if (shape.size() != 3 || !std::ranges::all_of(shape, is_length))
    throw field_error("shape", " takes three lengths from 1 to " + std::to_string(longest),
                      Fault::usage);
  const Box box{{}, {shape[0], shape[1], shape[2]}};
  if (box.volume() > Index{1} << 50)
    throw field_error("shape", ": " + shape_text(box.end) + " voxels are beyond any cluster");
  return box;
}

/// Describes an empty cube whose axes count voxels, to stand as the noise's parent.
RequestedCube blank_parent(const Box& box) {
  WorldAxes axes{{}, {{box.end.x, box.end.y, box.end.z}, {0, 0, 0}, {x_axis, y_axis, z_axis}}};
  for (const int axis : memory_order) axes.coordinates.cards.set_number(axis_key("CDELT", axis), 1);
  CubeMetadata metadata;
  metadata.box = metadata.grid = box;
  metadata.set_coordinates(std::make_shared<WorldAxes>(axes), {});
  return {std::make_shared<CubeRecord>(), metadata, box};
}

wire::MakeNoiseReply make_noise(Job& job, const wire::MakeNoiseRequest& request) {
  CubeBuilder noise(job, request, false);
  if (!noise.is_wanted()) throw field_error("as", " is needed, to name the cube", Fault::usage);
  const RequestedCube parent = blank_parent(box_of(request));
  noise.start(parent, parent.metadata, '@' + request.keep_as());
  job.begin("making noise");
  job.run(NoiseCubeStep{{noise.id(), parent.box}});
  noise.finish();
  wire::MakeNoiseReply reply;
  reply.set_bytes(parent.box.volume() * Index{sizeof(float)});
  return reply;
}

const OperationRegistration make_noise_operation(make_noise);

}  // namespace
}  // namespace teravox
