// The source finder: detects, links and measures, and labels a mask.
#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "common/protocol/operations/find.pb.h"
#include "common/protocol/tables.hpp"
#include "common/steps/finder.hpp"
#include "server/analysis/filters.hpp"
#include "server/analysis/noise_map.hpp"
#include "server/analysis/source_detection.hpp"
#include "server/analysis/source_table.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

constexpr std::size_t most_detections = 250'000;
constexpr int most_widths = 16;

DetectionPlan plan_of(const Coordinates& coordinates, const wire::FindRequest& request,
                      Voxel shape) {
  DetectionPlan plan;
  if (request.has_threshold()) plan.threshold = request.threshold();
  if (!(plan.threshold > 0 && plan.threshold < 1e6))
    throw field_error("threshold", " must be a number of sigmas above 0", Fault::usage);
  if (request.has_replacement() && !(request.replacement() >= 0 && request.replacement() < 1e6))
    throw field_error("replace", " must be a number of sigmas from 0", Fault::usage);
  if (request.has_replacement()) plan.replacement = static_cast<float>(request.replacement());
  if (request.fwhms_size() > most_widths || request.boxcars_size() > most_widths)
    throw Error(fmt::format("--fwhms and --boxcars take {} widths at the most", most_widths));

  std::vector<Point> fwhms;
  for (const wire::Quantity& fwhm : request.fwhms())
    fwhms.push_back(sky_fwhm(coordinates, fwhm, "fwhms"));
  if (fwhms.empty()) fwhms = {{0, 0, 0}, {3, 3, 0}, {6, 6, 0}};
  std::vector<Index> boxcars;
  for (const wire::Quantity& width : request.boxcars())
    boxcars.push_back(width.value() == 0 ? 1 : boxcar_width(coordinates, width, "boxcars"));
  if (boxcars.empty())
    boxcars = shape.z == 1 ? std::vector<Index>{1} : std::vector<Index>{1, 3, 7, 15};
  for (const Point& fwhm : fwhms) {
    for (const Index boxcar : boxcars)
      plan.filters.push_back({fwhm.x, fwhm.y, static_cast<double>(boxcar)});
  }
  return plan;
}

Voxel least_size_of(const wire::FindRequest& request, Voxel shape) {
  if (request.least_size().empty()) return overlap(Box{{}, {5, 5, 5}}, Box{{}, shape}).end;
  if (request.least_size_size() != 3 || std::ranges::min(request.least_size()) < 1 ||
      std::ranges::max(request.least_size()) > INT32_MAX)
    throw field_error("min_size", " takes three numbers of voxels from 1, as in 5,5,5",
                      Fault::usage);
  return {request.least_size(0), request.least_size(1), request.least_size(2)};
}

void make_mask(Job& job, const RequestedCube& requested, const std::vector<Source>& sources,
               CubeBuilder& mask) {
  CubeMetadata labels = requested.metadata;
  labels.unit.clear();
  labels.beams = {};
  mask.start(requested, labels, "the mask of " + labels.name);
  job.begin("labelling");
  job.run_each([&](int client) {
    PaintLabelsStep step{mask.id(), {}};
    const Box stored = mask.partition().stored(client);
    for (std::size_t index = 0; index < sources.size(); ++index) {
      if (overlap(sources[index].detection.box, stored).empty()) continue;
      for (const DetectedRun& run : sources[index].detection.runs)
        step.runs.push_back({run, static_cast<float>(index + 1)});
    }
    return step;
  });
  mask.finish();
}

wire::FindReply find(Job& job, const wire::FindRequest& request) {
  CubeBuilder mask(job, request, request.send_mask());
  const RequestedCube requested = requested_cube(job, request.cube());
  const CubeMetadata& cube = requested.metadata;
  if (std::max({requested.box.end.x, requested.box.end.y, requested.box.end.z}) >= INT32_MAX)
    throw Error(cube.name + " has an axis of over 2^31 voxels, which cannot be searched");
  warn_of_coordinates(job, cube);
  const DetectionPlan plan = plan_of(Coordinates(job, cube), request, requested.box.shape());
  const Voxel least = least_size_of(request, requested.box.shape());
  wire::ClipSettings noise;
  *noise.mutable_noise() = request.noise();
  const ClipPlan noise_plan(job, requested, noise);

  const PlacedCube placed = place(job, requested);
  const Clipping mini_map = prepare_clipping(job, placed, noise_plan);
  std::vector<Detection> detections =
      link(detect(job, placed, mini_map.clip.map, plan), least, most_detections);
  if (detections.size() > most_detections)
    throw Error(fmt::format(
        "this search has over {} detections; raise --threshold or --min-size, or search a --box",
        most_detections));
  const FluxScale scale = flux_scale(job, cube, requested.box);
  std::vector<Source> sources =
      measure(job, placed, mini_map.clip.map, scale.weights, std::move(detections));

  wire::FindReply reply;
  reply.set_negative(static_cast<Index>(
      std::erase_if(sources, [](const Source& source) { return !(source.sum > 0); })));
  *reply.mutable_sources() = to_wire(source_table(job, requested, scale, sources));
  reply.set_sky_frame(cube.wcs->sky_frame());
  if (const std::string type = velocity_type_of(cube); !type.empty())
    *reply.mutable_velocity_frame() = SpectralAxis(job, cube, type).frame();
  if (mask.is_wanted()) make_mask(job, requested, sources, mask);
  return reply;
}

const OperationRegistration find_operation(find);

}  // namespace
}  // namespace teravox
