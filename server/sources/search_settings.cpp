#include "server/sources/search_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/analysis/filters.hpp"
#include "server/cubes/excluded_channels.hpp"
#include "server/cubes/spectral_axis.hpp"

namespace teravox {
namespace {

constexpr int most_widths = 16;
constexpr Index most_merge_radius = 50;
/// Cubes are usually made with about this many pixels across the beam.
constexpr double usual_beam_pixels = 4;

/// Each boxcar is about √3 times the last, so a line of any width loses little to its nearest. A
/// wider one than 130 km/s adds more false detections than broad lines, which these find as well.
std::vector<Index> boxcars_for(double channel_kms, Index channels) {
  std::vector<Index> boxcars{1};
  for (const Index width : {3, 5, 9, 15, 27, 47}) {
    if (2 * width <= channels && (width == 3 || static_cast<double>(width) * channel_kms <= 130))
      boxcars.push_back(width);
  }
  return boxcars;
}

Voxel three_counts(const google::protobuf::RepeatedField<std::int64_t>& counts, Index most,
                   const char* field, const std::string& advice) {
  if (counts.size() != 3 || std::ranges::min(counts) < 1 || std::ranges::max(counts) > most)
    throw field_error(field, " takes three numbers of voxels from 1" + advice, Fault::usage);
  return {counts[0], counts[1], counts[2]};
}

}  // namespace

std::optional<double> beam_box_pixels(const CubeMetadata& cube, const std::optional<Beam>& beam) {
  if (!beam || !cube.wcs->has_sky()) return std::nullopt;
  const double area = beam->major_deg * beam->minor_deg / cube.wcs->pixel_square_deg();
  return std::isfinite(area) ? std::optional(area) : std::nullopt;
}

std::optional<double> beam_pixels(const CubeMetadata& cube) {
  const std::optional<double> area = beam_box_pixels(cube, cube.beams.typical);
  return area ? std::optional(std::sqrt(*area)) : std::nullopt;
}

SearchSettings::SearchSettings(Job& job, const RequestedCube& requested,
                               const wire::FindRequest& request)
    : is_searched(channels_outside(job, requested, request.exclude())) {
  if (std::ranges::max(is_searched) == 0) throw field_error("exclude", " leaves no channel");
  least_size = overlap(Box{{}, least_size}, Box{{}, requested.box.shape()}).end;
  if (requested.box.shape().z == 1) boxcars = {1};
  if (request.automatic()) choose_for(job, requested);
  take_filters(job, requested, request);

  if (request.has_threshold()) threshold = request.threshold();
  if (!(threshold > 0 && threshold < 1e6))
    throw field_error("threshold", " must be a number of sigmas above 0", Fault::usage);
  if (request.has_replacement()) {
    if (!(request.replacement() >= 0 && request.replacement() < 1e6))
      throw field_error("replace", " must be a number of sigmas from 0", Fault::usage);
    replacement = static_cast<float>(request.replacement());
  }
  if (!request.least_size().empty())
    least_size = three_counts(request.least_size(), INT32_MAX, "min_size", ", as in 5,5,5");
  if (!request.merge().empty())
    merge = three_counts(request.merge(), most_merge_radius, "merge",
                         fmt::format(" to {}, as in 3,3,5", most_merge_radius));
  if (request.has_least_reliability()) least_reliability = request.least_reliability();
  if (!(least_reliability >= 0 && least_reliability <= 1))
    throw field_error("reliability", " must be a number from 0 to 1", Fault::usage);
  if (request.has_dilate()) dilates = request.dilate();
}

void SearchSettings::choose_for(Job& job, const RequestedCube& requested) {
  const CubeMetadata& cube = requested.metadata;
  const Voxel shape = requested.box.shape();
  // A beam of under two pixels would leave filters that barely differ.
  const double beam = clamped(beam_pixels(cube).value_or(usual_beam_pixels), 2.0,
                              greater(2.0, static_cast<double>(greater(shape.x, shape.y)) / 4));
  // On mock surveys, further Gaussians found no more galaxies, and wider ones gave worse fluxes.
  const double pixels = std::round(10 * beam) / 10;
  fwhms = {{}, {pixels, pixels, 0}};
  const std::string type = velocity_type_of(cube);
  const Index middle = requested.box.begin.z + shape.z / 2;
  boxcars = boxcars_for(
      type.empty() ? 8 : std::abs(SpectralAxis(job, cube, type).width(middle)) / 1000, shape.z);
  threshold = 3.6;
  replacement = 3;
  least_size = {1, 1, 1};
  const Index radius = clamped<Index>(std::lround(beam / 2), 2, 10);
  merge = {radius, radius, 2};
  least_reliability = 0.45;
  dilates = true;
}

void SearchSettings::take_filters(Job& job, const RequestedCube& requested,
                                  const wire::FindRequest& request) {
  if (request.fwhms_size() > most_widths || request.boxcars_size() > most_widths)
    throw Error(fmt::format("--fwhms and --boxcars take {} widths at the most", most_widths));
  const Coordinates coordinates(job, requested.metadata);
  if (!request.fwhms().empty()) fwhms.clear();
  for (const wire::Quantity& fwhm : request.fwhms())
    fwhms.push_back(sky_fwhm(coordinates, fwhm, "fwhms"));
  if (!request.boxcars().empty()) boxcars.clear();
  for (const wire::Quantity& width : request.boxcars())
    boxcars.push_back(width.value() == 0 ? 1 : boxcar_width(coordinates, width, "boxcars"));
}

wire::FindReply::Settings SearchSettings::to_wire() const {
  wire::FindReply::Settings settings;
  settings.set_threshold(threshold);
  for (const Point& fwhm : fwhms) settings.add_fwhms(fwhm.x);
  for (const Index boxcar : boxcars) settings.add_boxcars(boxcar);
  for (const int axis : memory_order) {
    settings.add_least_size(least_size[axis]);
    settings.add_merge(merge[axis]);
  }
  settings.set_least_reliability(least_reliability);
  settings.set_dilate(dilates);
  return settings;
}

}  // namespace teravox
