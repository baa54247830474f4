// Makes a derived cube from voxels that the caller sends. Each part goes on to the clients at once.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "common/protocol/operations/upload.pb.h"
#include "common/steps/voxels.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

constexpr Index uploaded_voxel_bytes = sizeof(float);
static_assert(std::endian::native == std::endian::little, "uploaded voxels are not swapped");

Beams uploaded_beams(const google::protobuf::RepeatedField<double>& angles, Range channels) {
  if (angles.size() != 3 && angles.size() != 3 * channels.size())
    throw Error(fmt::format("the upload has {} numbers for its beams; give 3, or 3 for each of its "
                            "{} channels",
                            angles.size(), channels.size()),
                Fault::usage);
  std::vector<Beam> given;
  for (int first = 0; first < angles.size(); first += 3) {
    const Beam beam{angles[first], angles[first + 1], angles[first + 2]};
    given.push_back(beam.is_valid() && std::isfinite(beam.position_angle_deg) ? beam : Beam{});
  }
  Beams beams{{}, given};
  beams.typical = beams.typical_of({0, std::ssize(given)});
  if (!beams.typical)
    throw Error("none of the upload's beams is valid; give widths above 0, in degrees",
                Fault::usage);
  if (given.size() == 1) beams.per_channel.clear();
  return beams;
}

/// Returns the at most five boxes that hold a stretch of a cube's voxels, in the order of memory.
std::vector<Box> boxes_of_stretch(const Box& whole, Range stretch) {
  std::vector<Box> boxes;
  while (!stretch.empty()) {
    const Voxel first = whole.voxel_at(stretch.begin);
    Box box = box_of_voxel(first);
    for (const int axis : memory_order) {
      box.end[axis] = lesser(whole.end[axis], first[axis] + stretch.size() / box.volume());
      if (box.along(axis) != whole.along(axis)) break;
    }
    boxes.push_back(box);
    stretch.begin += box.volume();
  }
  return boxes;
}

void copy_with_blanks_for_infinities(const char* bytes, Index count, float* voxels) {
  constexpr std::uint32_t exponent = 0x7f800000U;
  for (Index index = 0; index < count; ++index) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes + index * uploaded_voxel_bytes, sizeof bits);
    voxels[index] = std::bit_cast<float>(
        (bits & exponent) == exponent ? std::bit_cast<std::uint32_t>(blank) : bits);
  }
}

/// Returns the step that gives a client what it stores of a part, whose first voxel is `first`.
StoreVoxelsStep share_of_part(const CubeBuilder& cube, int client, Index first,
                              std::string_view part) {
  const Box& whole = cube.partition().whole();
  StoreVoxelsStep step{cube.id(), {}, {}};
  Index count = 0;
  for (const Box& box :
       boxes_of_stretch(whole, {first, first + std::ssize(part) / uploaded_voxel_bytes})) {
    const Box own = overlap(box, cube.partition().stored(client));
    if (!own.empty()) count += step.boxes.emplace_back(own).volume();
  }
  step.values.resize(static_cast<std::size_t>(count));
  float* next = step.values.data();
  for (const Box& box : step.boxes) {
    for (Voxel row = box.begin; row.z < box.end.z; ++row.z) {
      for (row.y = box.begin.y; row.y < box.end.y; ++row.y, next += box.shape().x)
        copy_with_blanks_for_infinities(
            part.data() + (whole.offset_of(row) - first) * uploaded_voxel_bytes, box.shape().x,
            next);
    }
  }
  return step;
}

wire::UploadReply upload_cube(Job& job, const wire::UploadRequest& request) {
  CubeBuilder cube(job, request, false);
  if (!cube.is_wanted()) throw Error("an upload needs keep_as, to name the cube", Fault::usage);
  const auto& shape = request.shape();
  if (shape.size() != 3) throw Error("an upload's shape has three lengths", Fault::usage);
  CubeMetadata metadata =
      metadata_from_cards(request.cards(), {shape[0], shape[1], shape[2]}, "the uploaded cube");
  if (!request.beams().empty())
    metadata.beams = uploaded_beams(request.beams(), metadata.box.along(z_axis));
  for (const std::string& warning : metadata.warnings) job.warn(warning);

  job.derivation.is_upload = true;
  cube.start({std::make_shared<CubeRecord>(), metadata, metadata.box}, metadata, metadata.name);
  wire::UploadReply reply;
  reply.set_bytes(metadata.box.volume() * uploaded_voxel_bytes);
  Index first = 0;
  job.receive_parts("uploading", reply.bytes(), [&](std::string_view part) {
    if (std::ssize(part) % uploaded_voxel_bytes != 0)
      throw Error(fmt::format("a part of {} bytes splits a voxel, which has 4", part.size()),
                  Fault::usage);
    job.run_each([&](int client) { return share_of_part(cube, client, first, part); });
    first += std::ssize(part) / uploaded_voxel_bytes;
  });
  cube.finish();
  return reply;
}

const OperationRegistration upload_operation(upload_cube);

}  // namespace
}  // namespace teravox
