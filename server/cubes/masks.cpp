#include "server/cubes/masks.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/geometry/partition.hpp"
#include "common/steps/voxels.hpp"
#include "server/teams/rounds.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

MaskRule rule_of(const wire::CubeRef& reference) {
  if (!reference.has_source()) return {};
  constexpr Index exact = Index{1} << 24;
  if (reference.source() <= -exact || reference.source() >= exact) {
    throw Error(
        fmt::format("--source must be below {} in size, since labels are held as float32", exact));
  }
  return {true, static_cast<float>(reference.source())};
}

/// What takes the mask's voxel coordinates to the cube's.
Voxel shift_between(const CubeMetadata& mask, const CubeMetadata& cube) {
  if (mask.grid == cube.grid) return {};
  if (mask.box.shape() == cube.box.shape()) return cube.box.begin - mask.box.begin;
  throw Error(fmt::format(
      "--mask: {} has {} voxels and {} has {}; a mask must have the cube's shape", mask.name,
      shape_text(mask.box.shape()), cube.name, shape_text(cube.box.shape())));
}

/// A copy of the labels in `box`, shared out as `cube` is.
std::shared_ptr<Holding> realigned(Job& job, const Placement& mask, Voxel shift,
                                   const Placement& cube, const Box& box) {
  auto copy = std::make_shared<Holding>(job.cluster());
  const Partition partition(cube.loaded(), job.cluster().clients());
  const BorrowingWork work{
      [&](int client) { return overlap(partition.stored(client), box); },
      [&](const Box& piece) { return piece.moved(Voxel{} - shift); },
      [](const Box& voxels, Index most_voxels) { return cut_into_pieces(voxels, most_voxels); }};
  const auto reservation = job.service().cubes.reserve(job, mask.source()->description.name, box);
  job.run(AllocateStep{copy->id(), cube.loaded(), box});
  run_in_rounds(
      job, "masking", {mask.id(), mask.loaded()}, work,
      [&](const Loans& loans, const Box& /*piece*/) {
        return MoveVoxelsStep{loans, copy->id(), shift};
      },
      ignore_result);
  return copy;
}

}  // namespace

PlacedCube place_masked(Job& job, RequestedCube requested, const wire::CubeRef& reference) {
  if (reference.mask().empty() && reference.has_source())
    throw Error("--source needs a --mask", Fault::usage);
  requested.wants_mask = false;
  if (reference.mask().empty()) return place(job, std::move(requested));

  const MaskRule rule = rule_of(reference);
  wire::CubeRef of_mask;
  of_mask.set_path(reference.mask());
  const RequestedCube labels = requested_cube(job, of_mask);
  const Voxel shift = shift_between(labels.metadata, requested.metadata);
  const Box shared = overlap(labels.box.moved(shift), requested.box);
  PlacedCube placed = place(job, std::move(requested));
  PlacedCube::Mask& mask = placed.mask;
  mask.held.rule = rule;
  mask.cube = job.service().cubes.acquire(
      job, labels.source, shared.empty() ? labels.box : shared.moved(Voxel{} - shift));
  mask.key = fmt::format("mask {} {}", mask.cube->id(),
                         rule.one_source ? std::to_string(reference.source()) : "all");
  if (shift != Voxel{} || mask.cube->loaded() != placed.cube->loaded())
    mask.copy = realigned(job, *mask.cube, shift, *placed.cube, shared);
  mask.held.labels = mask.copy ? mask.copy->id() : mask.cube->id();
  return placed;
}

}  // namespace teravox
