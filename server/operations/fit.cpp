// Fits Gaussians to each spectrum. The clients keep the maps until each has been sent.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/astro/wcs_cards.hpp"
#include "common/protocol/operations/fit.pb.h"
#include "common/steps/processing.hpp"
#include "server/analysis/channel_noise.hpp"
#include "server/analysis/moment_axis.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/cubes/masks.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

LineFit checked_line_fit(const wire::FitRequest& request, Index channels) {
  const Index components = request.has_components() ? request.components() : 1;
  if (components < 1 || components > LineFit::most_components)
    throw field_error("components", " must be 1, 2 or 3", Fault::usage);
  if (channels <= 3 * components)
    throw Error(fmt::format("this fit needs spectra of at least {} channels, and these have {}",
                            3 * components + 1, channels));
  if (request.has_sigma() && !(request.sigma() >= 1e-36 && request.sigma() <= 1e36))
    throw field_error("sigma", " must be a number above 0, in the cube's unit", Fault::usage);
  const double least = request.has_min_snr() ? request.min_snr() : 5;
  if (!(least >= 0 && least <= 1e36))
    throw field_error("min_snr", " must be a number of 0 or more", Fault::usage);
  // A peak of exactly that many sigma counts, however the product rounds.
  return {static_cast<int>(components), {}, 1, {static_cast<float>(least * (1 - 2e-7))}};
}

void set_line_channels(LineFit& fit, const MomentAxis& axis, const std::vector<double>& sigmas) {
  std::vector<double> known = sigmas;
  std::erase_if(known, [](double sigma) { return !(sigma > 0); });
  if (known.empty())
    throw Error("the noise cannot be measured in any channel; give it with --sigma");
  std::ranges::nth_element(known, known.begin() + std::ssize(known) / 2);
  fit.typical_noise = static_cast<float>(known[known.size() / 2]);
  // The kernel's least width is a part of this, so it must be the narrowest channel's.
  const double sign = axis.values.back() < axis.values.front() ? -1 : 1;
  fit.units.scale = static_cast<float>(sign * std::ranges::min(axis.widths));
  fit.units.origin = static_cast<float>(axis.pivot());
  for (std::size_t index = 0; index < sigmas.size(); ++index)
    fit.channels.push_back(
        {static_cast<float>((axis.values[index] - fit.units.origin) / fit.units.scale),
         sigmas[index] > 0 ? static_cast<float>(1 / sigmas[index]) : 0});
}

std::vector<double> measured_sigmas(Job& job, const RequestedCube& requested) {
  ChannelNoise noise = measure_channel_noise(job, requested);
  const double factor =
      std::sqrt(1 + 2 * std::accumulate(noise.correlation.begin(), noise.correlation.end(), 0.0));
  if (factor > 1.05)
    job.warn(
        fmt::format("the channels are correlated, and the fit takes them as independent; the true "
                    "errors of a line that spans many are {:.2g} times larger",
                    factor));
  return noise.sigmas;
}

void send_line_maps(Job& job, const RequestedCube& requested, HoldingId maps, const LineFit& fit,
                    const std::string& axis_unit) {
  const ImageHeader map =
      header_for(requested.metadata, Sampling::of(requested.box), {x_axis, y_axis}, 2);
  const ImageStream primary(
      job, {{}, brightness_cards(requested.metadata, requested.box.along(z_axis)), {}});
  Index plane = 0;
  for (const std::string name :
       {"AMPLITUDE", "AMPLITUDE_ERROR", "CENTER", "CENTER_ERROR", "SIGMA", "SIGMA_ERROR", "CHI2"}) {
    ImageHeader header = map;
    header.cards = map.cards.only([&](std::string_view key) {
      return key != "HISTORY" && (name.starts_with('A') || (key != "BTYPE" && key != "BUNIT"));
    });
    header.cards.set_text("EXTNAME", name);
    if (!name.starts_with('A') && name != "CHI2") header.cards.set_long_text("BUNIT", axis_unit);
    const Index planes = name == "CHI2" ? 1 : fit.components;
    if (planes > 1) {
      header.shape.push_back(planes);
      header.cards.set_integer("WCSAXES", 3);
      header.cards.set_text("CTYPE3", "COMPNENT", "Gaussians, by rising CENTER");
      for (const char* stem : {"CRPIX", "CRVAL", "CDELT"})
        header.cards.set_number(axis_key(stem, z_axis), 1);
    }
    stream_voxels(job, {maps, requested.box.with(z_axis, {plane, plane + planes})}, header);
    plane += planes;
  }
}

wire::FitReply fit_spectra(Job& job, const wire::FitRequest& request) {
  const RequestedCube requested = requested_cube(job, request.cube(), request.spectral_type());
  const Range channels = requested.box.along(z_axis);
  LineFit fit = checked_line_fit(request, channels.size());
  const SpectralAxis spectral(
      job, requested.metadata,
      moment_type(request.spectral_type(), request.axis_unit(), requested.metadata));
  const MomentAxis axis = moment_axis(job, requested, spectral, request.axis_unit());
  if (!requested.metadata.beams.per_channel.empty())
    job.warn("the beam differs between channels; the maps' header has the median one");

  const PlacedCube input = place_blanked(job, requested, request.cube());
  set_line_channels(fit, axis,
                    request.has_sigma() ? std::vector(axis.values.size(), request.sigma())
                                        : measured_sigmas(job, requested));
  CubeBuilder maps(job, CubeBuilder::Output{});
  RequestedCube planes = requested;
  planes.box = requested.box.with(z_axis, {0, fit.planes()});
  maps.start(planes, requested.metadata, "the maps of the fit");
  wire::FitReply reply;
  maps.fill_by_spectrum(
      "fitting", input,
      [&](const Loans& loans) { return FitLinesStep{loans, maps.id(), channels, fit}; },
      [&](const Box& /*piece*/, Index fitted) { reply.set_fitted(reply.fitted() + fitted); });
  send_line_maps(job, requested, maps.id(), fit, axis.unit);

  if (reply.fitted() == 0) job.warn("no spectrum reaches --min-snr, so every map is blank");
  *reply.mutable_frame() = spectral.frame();
  reply.set_components(fit.components);
  reply.set_sigma(request.has_sigma() ? request.sigma() : fit.typical_noise);
  for (const int sky_axis : {x_axis, y_axis}) reply.add_shape(requested.box.shape()[sky_axis]);
  return reply;
}

const OperationRegistration fit_operation(fit_spectra);

}  // namespace
}  // namespace teravox
