// A moment map: adds up the clients' sums along z, a band of rows at a time.

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "common/astro/brightness.hpp"
#include "common/geometry/camera.hpp"
#include "common/protocol/operations/moment.pb.h"
#include "common/statistics/rounding.hpp"
#include "common/steps/moment.hpp"
#include "server/analysis/binned_stream.hpp"
#include "server/analysis/moment_axis.hpp"
#include "server/analysis/moment_errors.hpp"
#include "server/analysis/noise_map.hpp"
#include "server/analysis/sky_sums.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

using wire::MomentRequest;

void set_weights(CollapseStep& step, MomentRequest::Order order, const MomentAxis& abscissa) {
  step.terms = order >= MomentRequest::PEAK ? 0 : order + 1;
  for (std::size_t channel = 0; channel < abscissa.values.size(); ++channel) {
    double weight =
        (order == MomentRequest::INTEGRAL ? abscissa.widths : abscissa.weights)[channel];
    for (int term = 0; term < step.terms; ++term) {
      step.weights.push_back(weight);
      weight *= abscissa.values[channel] - abscissa.pivot();
    }
  }
}

double moment_at(const SkySums& sums, Index pixel, MomentRequest::Order order,
                 const MomentAxis& abscissa) {
  if (sums.peaks[pixel] == -infinity) return blank;
  if (order == MomentRequest::PEAK) return sums.peaks[pixel];
  if (order == MomentRequest::INTEGRAL) return sums.sum(0, pixel);
  if (order == MomentRequest::DISPERSION) return dispersion_at(sums, pixel);
  return abscissa.pivot() + sums.sum(1, pixel) / sums.sum(0, pixel);
}

ImageHeader header_of_map(const RequestedCube& requested, MomentRequest::Order order,
                          const SpectralAxis& spectral, const MomentAxis& abscissa) {
  ImageHeader header =
      header_for(requested.metadata, Sampling::of(requested.box), {x_axis, y_axis}, 2);
  if (order == MomentRequest::PEAK) return header;
  header.cards.erase("BTYPE");
  header.cards.set_long_text("BUNIT",
                             order == MomentRequest::INTEGRAL
                                 ? BrightnessUnit(requested.metadata.unit).times(abscissa.unit)
                                 : abscissa.unit);
  if (spectral.type().empty()) return header;
  header.cards.set_text("SPECTYPE", spectral.type(), "Of the axis summed along");
  header.cards.set_number("SPECVAL", spectral.at(middle_of(requested.box).z),
                          '[' + spectral.unit() + "] Of the middle of the channels");
  return header;
}

std::vector<float> moments_from(const SkySums& sums, MomentRequest::Order order,
                                const MomentAxis& abscissa) {
  std::vector<float> map(sums.peaks.size());
  for (Index pixel = 0; pixel < std::ssize(map); ++pixel) {
    const auto value = static_cast<float>(moment_at(sums, pixel, order, abscissa));
    map[pixel] = std::isfinite(value) ? value : blank;
  }
  return map;
}

std::vector<float> places_of_peaks(Job& job, const CollapseStep& step, const MomentAxis& abscissa) {
  SkyPeaks all = SkyPeaks::of(step.input.box);
  for (const SkyPeaks& part : job.run(FindPeaksStep{step})) all.merge(part);
  std::vector<float> map;
  map.reserve(all.peaks.size());
  for (const auto& [value, z] : all.peaks) {
    map.push_back(value > -infinity
                      ? static_cast<float>(abscissa.values[z - step.input.box.begin.z])
                      : blank);
  }
  return map;
}

/// Sends the map, and returns the sum of the pixels that have a value.
Sum send_map(Job& job, const PlacedCube& placed, BinnedStream& stream, CollapseStep step,
             MomentRequest::Order order, const MomentAxis& abscissa, MomentErrors* errors) {
  // A streamed cube's chunks then have at least 8 channels, and its sums take little memory.
  const Storage& storage = placed.cube->storage();
  const Index most = storage.is_streamed() ? lesser(storage.pin_voxels / 8, Index{1} << 18)
                                           : 2 * ImageStream::batch_values;
  const std::vector<Box> bands =
      cut_into_pieces(placed.box.with(z_axis, {0, 1}),
                      errors != nullptr ? lesser(most, errors->band_pixels()) : most);
  const auto map_of_band = [&] {
    if (order == MomentRequest::PEAK_AT) return places_of_peaks(job, step, abscissa);
    return moments_from(errors != nullptr ? errors->sum_band(step.input.box) : sky_sums(job, step),
                        order, abscissa);
  };
  const std::pair<double, double> extent = abscissa.extent();
  const auto is_beyond = [&](float mean) { return mean < extent.first || mean > extent.second; };
  Sum pixels;
  Index beyond = 0;
  for (Index band = 0; band < std::ssize(bands); ++band) {
    job.begin("summing", band, std::ssize(bands));
    step.input.box = bands[band].with(z_axis, placed.box.along(z_axis));
    const std::vector<float> map = map_of_band();
    if (order == MomentRequest::MEAN) beyond += std::ranges::count_if(map, is_beyond);
    for (const float value : map) {
      if (!is_blank(value)) pixels.merge({value, 1});
    }
    stream.write(map);
  }
  if (beyond > 0)
    job.warn(fmt::format(
        "in {} pixels the mean lies beyond the channels, because negative values nearly "
        "cancel the positive ones; choose voxels with --above, --sigma-clip or --mask",
        beyond));
  return pixels;
}

void send_errors(Job& job, ImageHeader header, MomentErrors& errors) {
  header.cards.set_text("EXTNAME", "ERROR", "The standard deviation of the map");
  header.cards.erase("BTYPE");
  header.extensions.clear();
  ImageStream(job, header).write(errors.finish());
}

void check_moment_request(const MomentRequest& request) {
  const MomentRequest::Order order = request.order();
  if (!MomentRequest::Order_IsValid(order)) throw Error("this service does not know that --order");
  if (!std::isfinite(request.above()))
    throw field_error("above", " must be a finite number", Fault::usage);
  if (request.errors().wanted() && request.longest_side() > 0)
    throw field_error("errors", " has no place in a figure; write a .fits file", Fault::usage);
  if (request.errors().wanted() && order >= MomentRequest::PEAK)
    throw field_error("errors",
                      " is for --order 0, 1 and 2, since noise also decides which channel peaks; "
                      "`teravox fit` gives a line's height and centre with errors",
                      Fault::usage);
}

wire::MomentReply moment(Job& job, const MomentRequest& request) {
  check_moment_request(request);
  const MomentRequest::Order order = request.order();
  const RequestedCube requested = requested_cube(job, request.cube(), request.spectral_type());
  const SpectralAxis spectral(
      job, requested.metadata,
      moment_type(request.spectral_type(), request.axis_unit(), requested.metadata));
  const MomentAxis abscissa = order == MomentRequest::PEAK
                                  ? MomentAxis{}
                                  : moment_axis(job, requested, spectral, request.axis_unit());
  const std::optional<Unit> unit = parse_unit(requested.metadata.unit);
  if (order == MomentRequest::INTEGRAL && request.axis_unit().empty() && unit &&
      unit->is_per_wavelength)
    job.warn(
        fmt::format("the values are per wavelength, and are integrated over {}; for a flux, give "
                    "the wavelength's own unit, as in --axis-unit Angstrom",
                    abscissa.unit));
  const auto clip =
      request.has_clip() ? std::optional(ClipPlan(job, requested, request.clip())) : std::nullopt;
  const std::optional<ErrorSource> source =
      ErrorSource::of(job, requested, request.cube(), request.errors());
  if (!requested.metadata.beams.per_channel.empty())
    job.warn("the beam differs between channels; the map's header has the median one");
  const PlacedCube placed = place_masked(job, requested, request.cube());
  const Clipping clipping = clip ? prepare_clipping(job, placed, *clip) : Clipping{};

  CollapseStep step{placed.cube_box(),
                    request.has_above() ? float_at_or_below(request.above()) : -infinity,
                    clipping.clip,
                    0,
                    {}};
  set_weights(step, order, abscissa);
  std::optional<MomentErrors> errors;
  if (source) errors.emplace(job, placed, *source, step, abscissa);
  const ImageHeader header = header_of_map(requested, order, spectral, abscissa);
  wire::MomentReply reply;
  *reply.mutable_frame() = spectral.frame();
  const Index bin = bin_within(greater(header.shape[0], header.shape[1]), request.longest_side());
  if (request.longest_side() > 0) reply.set_bin(bin);
  BinnedStream stream(job, header, {bin, bin});
  const Sum pixels =
      send_map(job, placed, stream, step, order, abscissa, errors ? &*errors : nullptr);
  reply.set_pixels(pixels.count);
  reply.set_sum(pixels.total);
  if (!errors) return reply;
  send_errors(job, header, *errors);
  reply.mutable_channel_correlation()->Add(errors->correlation().begin(),
                                           errors->correlation().end());
  return reply;
}

const OperationRegistration moment_operation(moment);

}  // namespace
}  // namespace teravox
