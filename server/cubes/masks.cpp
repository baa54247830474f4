#include "server/cubes/masks.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "server/cubes/alignment.hpp"

namespace teravox {
namespace {

MaskRule rule_of(const wire::CubeRef& reference) {
  if (!reference.has_source()) return {};
  constexpr Index exact = Index{1} << 24;
  if (reference.source() <= -exact || reference.source() >= exact) {
    throw field_error(
        "source",
        fmt::format(" must be below {} in size, since labels are held as float32", exact));
  }
  return {true, static_cast<float>(reference.source())};
}

}  // namespace

PlacedCube place_masked(Job& job, RequestedCube requested, const wire::CubeRef& reference) {
  if (reference.mask().empty() && reference.has_source())
    throw field_error("source", " needs a --mask", Fault::usage);
  requested.wants_mask = false;
  if (reference.mask().empty()) return place(job, std::move(requested));

  const MaskRule rule = rule_of(reference);
  wire::CubeRef of_mask;
  of_mask.set_path(reference.mask());
  const RequestedCube labels = requested_cube(job, of_mask);
  const std::optional<Voxel> shift = shift_between(labels.metadata, requested.metadata);
  if (!shift) {
    throw field_error(
        "mask", fmt::format(": {} has {} voxels and {} has {}; a mask must have the cube's shape",
                            labels.metadata.name, shape_text(labels.box.shape()),
                            requested.metadata.name, shape_text(requested.metadata.box.shape())));
  }
  PlacedCube placed = place(job, std::move(requested));
  const AlignedCube aligned = align(job, labels, *shift, placed);
  placed.mask = {aligned,
                 {aligned.id(), rule},
                 fmt::format("mask {} {}", aligned.cube->id(),
                             rule.one_source ? std::to_string(reference.source()) : "all")};
  return placed;
}

}  // namespace teravox
