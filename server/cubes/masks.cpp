#include "server/cubes/masks.hpp"

#include <fmt/format.h>

#include "common/astro/lining_up.hpp"
#include "common/base/text.hpp"
#include "common/regions/region_stencil.hpp"
#include "common/steps/voxels.hpp"
#include "server/cubes/alignment.hpp"
#include "server/cubes/regions.hpp"
#include "server/image_stream.hpp"
#include "server/teams/rounds.hpp"
#include "server/teams/team.hpp"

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

struct RequestedMask {
  RequestedCube labels;
  VoxelMap map;
  MaskRule rule;

  /// Names what the mask selects, so that results can be remembered.
  [[nodiscard]] std::string key(const Placement& placed) const {
    return fmt::format("mask {} {} at {} by {}", placed.id(),
                       rule.one_source ? fmt::to_string(rule.source) : "all",
                       shape_text(map.origin), shape_text(map.step));
  }
};

VoxelMap map_of(const RequestedCube& labels, const RequestedCube& requested,
                wire::CubeRef::MaskBy by) {
  const CubeMetadata& mask = labels.metadata;
  const CubeMetadata& cube = requested.metadata;
  if (by == wire::CubeRef::INDEX) {
    if (const auto map = line_up_by_index(mask, cube)) return *map;
    throw field_error(
        "mask",
        fmt::format(": {} has {} voxels and {} has {}; by index, a mask must have the cube's shape",
                    mask.name, shape_text(mask.box.shape()), cube.name,
                    shape_text(cube.box.shape())));
  }
  if (by != wire::CubeRef::COORDINATES) throw Error("this service does not know that --mask-by");
  const LiningUp found = line_up(mask, cube);
  if (found.map) return *found.map;
  // A mask may share the fault of the cube's header that an option corrects.
  if (const auto map = line_up(mask, requested.record->metadata).map) return *map;
  throw field_error(
      "mask",
      fmt::format(": {} is not on the grid of {}: {}; resample it with `teravox regrid --like`, or "
                  "give --mask-by index to line the two up by position in the array",
                  mask.name, cube.name, found.obstacle));
}

std::optional<RequestedMask> requested_mask(Job& job, RequestedCube& requested,
                                            const wire::CubeRef& reference) {
  if (reference.mask().empty() && reference.has_source())
    throw field_error("source", " needs a --mask", Fault::usage);
  requested.wants_mask = false;
  if (reference.mask().empty()) return std::nullopt;
  if (requested.want < Want::glance) requested.want = Want::everything;
  const MaskRule rule = rule_of(reference);
  wire::CubeRef of_mask;
  of_mask.set_path(reference.mask());
  RequestedCube labels = requested_beside(job, of_mask, requested);
  if (requested.want >= Want::glance)
    labels.want = labels.record->series ? requested.want : Want::glance;
  const VoxelMap map = map_of(labels, requested, reference.mask_by());
  if (map.covered_by(labels.box, requested.metadata.box).empty())
    job.warn(
        fmt::format("{} lies wholly outside {}", labels.metadata.name, requested.metadata.name));
  return RequestedMask{labels, map, rule};
}

/// The copy first holds the labels, and each is then replaced by its voxel or by a blank.
std::shared_ptr<Placement> blanked_copy(Job& job, const PlacedCube& input,
                                        const RequestedMask& mask, const Placement& labels) {
  struct Copy {
    // Its record names no file, so that its digest cannot pass for that of the whole cube.
    Copy(Job& job, const PlacedCube& input, const Storage& storage)
        : placement(job.cluster(), std::make_shared<CubeRecord>(CubeRecord{input.metadata}),
                    job.team().partition_of(input.box), storage) {}
    Placement placement;
    Charge charge;
  };
  Residency& residency = job.team().residency;
  const auto reservation = residency.reserve(job, "the masked " + input.metadata.name, input.box);
  const auto copy = std::make_shared<Copy>(job, input, reservation.storage);
  const HoldingId id = copy->placement.id();
  const Partition& partition = copy->placement.partition();
  const Box covered = mask.map.covered_by(mask.labels.box, input.box);
  job.run(AllocateStep{id, input.box, input.box, reservation.storage, covered != input.box});
  copy_mapped(job, labels, mask.map, id, partition, covered);
  BorrowingWork work = voxel_by_voxel();
  work.share = [&](int client) { return overlap(partition.stored(client), covered); };
  run_in_rounds(
      job, "masking", input.cube->lender(), work,
      [&](const Loans& loans, const Box& /*piece*/) {
        return ApplyLabelsStep{loans, id, mask.rule};
      },
      ignore_result);
  copy->charge = residency.count(copy->placement.bytes_needed());
  return {copy, &copy->placement};
}

/// Returns the pixels of a box that a mask of one plane admits, unless they make too many runs.
std::optional<PixelRuns> admitted_pixels(Job& job, const RequestedMask& mask, const Box& box) {
  const std::shared_ptr<Placement> labels = acquire_mapped(job, mask.labels, mask.map, box);
  const Box covered = mask.map.covered_by(mask.labels.box, box.with(z_axis, {0, 1}));
  PixelRuns runs;
  if (covered.empty()) return runs;
  for (const Box& piece : cut_into_pieces(covered, ImageStream::batch_values)) {
    const Box sources = mask.map.sources_of(piece);
    const RawVector<float> values = read_box(job, {labels->id(), sources});
    for (Index y = piece.begin.y; y < piece.end.y; ++y) {
      for (Index x = piece.begin.x; x < piece.end.x; ++x) {
        if (mask.rule.admits(values[sources.offset_of(mask.map.source_of({x, y, 0}))]))
          append_run(runs, {y, {x, x + 1}});
      }
    }
    if (std::ssize(runs) > most_region_rows) return std::nullopt;
  }
  return runs;
}

}  // namespace

PlacedCube place_masked(Job& job, RequestedCube requested, const wire::CubeRef& reference) {
  std::optional<Stencil> stencil = take_region(job, requested, reference);
  // A small part of a large cube is read sooner than the whole is loaded.
  if (stencil && 8 * stencil->bounds().volume() < requested.box.volume())
    requested.want = greater(requested.want, Want::glance);
  const std::optional<RequestedMask> mask = requested_mask(job, requested, reference);
  PlacedCube placed = place(job, std::move(requested));
  // As a stencil, a mask of one plane is not copied to every channel.
  const bool is_one_plane = mask && mask->map.step.z == 0 && placed.box.shape().z > 1;
  if (const auto pixels = is_one_plane ? admitted_pixels(job, *mask, placed.box) : std::nullopt) {
    if (!stencil) stencil = Stencil{{{placed.box.along(z_axis), runs_filling(placed.box)}}};
    stencil = stencil->within(*pixels);
  } else if (mask) {
    const AlignedCube aligned = align(job, mask->labels, mask->map, placed);
    placed.mask = {aligned, {aligned.id(), mask->rule}, mask->key(*aligned.cube)};
  }
  if (!stencil) return placed;
  if (!placed.mask.cube) placed.mask.cube = placed.cube;
  placed.mask.stencil = hold_stencil(job, *stencil, *placed.cube);
  placed.mask.held.stencil = placed.mask.stencil->id();
  placed.mask.key += stencil_key(*stencil);
  return placed;
}

PlacedCube place_labelled(Job& job, RequestedCube requested, const wire::CubeRef& reference) {
  const std::optional<RequestedMask> mask = requested_mask(job, requested, reference);
  PlacedCube placed = place(job, std::move(requested));
  if (mask) {
    const AlignedCube aligned = align(job, mask->labels, mask->map, placed);
    placed.mask = {aligned, {aligned.id(), mask->rule}, mask->key(*aligned.cube)};
  }
  return placed;
}

PlacedCube place_blanked(Job& job, RequestedCube requested, const wire::CubeRef& reference,
                         bool is_remembered) {
  const std::optional<RequestedMask> mask = requested_mask(job, requested, reference);
  PlacedCube placed = place(job, std::move(requested));
  if (!mask) return placed;
  const std::shared_ptr<Placement> labels =
      acquire_mapped(job, mask->labels, mask->map, placed.box);
  const auto copy = [&] { return blanked_copy(job, placed, *mask, *labels); };
  placed.cube = is_remembered ? placed.cube->remembered(box_text(placed.box) + mask->key(*labels),
                                                        placed.no_cache, copy, true)
                              : copy();
  return placed;
}

}  // namespace teravox
