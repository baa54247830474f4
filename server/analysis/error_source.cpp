#include "server/analysis/error_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "common/base/text.hpp"
#include "server/cubes/alignment.hpp"

namespace teravox {
namespace {

/// Files of spectra often hold the noise as something other than a variance.
void check_variance_name(Job& job, const CubeMetadata& variance) {
  const std::string name =
      variance.file_header ? upper_case(variance.file_header->text("EXTNAME")) : "";
  for (const char* const start :
       {"IVAR", "INVVAR", "ERR", "SIG", "RMS", "STDEV", "WEIGHT", "WHT"}) {
    if (name.starts_with(start))
      job.warn(fmt::format(
          "the HDU {} is taken to hold variances, though its name suggests otherwise; the errors "
          "are wrong if it holds standard deviations or weights",
          printable(name)));
  }
}

RequestedCube requested_variance(Job& job, const RequestedCube& requested,
                                 const wire::CubeRef& reference, const std::string& hdu) {
  if (requested.record->is_derived())
    throw field_error("variance", " names an HDU of the cube's file, and a derived cube has none",
                      Fault::usage);
  if (hdu.empty())
    throw field_error("variance", " needs the name or number of an HDU", Fault::usage);
  wire::CubeRef in_file;
  in_file.set_path(reference.path());
  in_file.set_stokes(reference.stokes());
  in_file.set_hdu(hdu);
  RequestedCube variance;
  try {
    variance = requested_beside(job, in_file, requested);
  } catch (const Error& error) {
    if (error.fault() == Fault::cancelled) throw;
    throw field_error("variance", fmt::format(": {}", error.what()), error.fault());
  }
  if (variance.record->has_voxels_of(*requested.record))
    throw field_error("variance", " names the cube itself; name the HDU that holds its variances");
  if (variance.metadata.box != requested.metadata.box)
    throw field_error("variance", fmt::format(": the HDU has {} voxels, and the cube has {}",
                                              shape_text(variance.metadata.box.shape()),
                                              shape_text(requested.metadata.box.shape())));
  check_variance_name(job, variance.metadata);
  return variance;
}

}  // namespace

std::optional<ErrorSource> ErrorSource::of(Job& job, const RequestedCube& requested,
                                           const wire::CubeRef& reference,
                                           const wire::ErrorSettings& settings) {
  if (!settings.wanted()) {
    if (settings.noise_case() == wire::ErrorSettings::NOISE_NOT_SET) return std::nullopt;
    throw field_error(settings.has_sigma() ? "sigma" : "variance", " needs --errors", Fault::usage);
  }
  ErrorSource source;
  if (settings.has_sigma()) {
    if (!(settings.sigma() >= FLT_MIN && settings.sigma() <= FLT_MAX))
      throw field_error("sigma", " must be more than 0, and within the range of float32",
                        Fault::usage);
    source.sigma_ = settings.sigma();
  }
  if (settings.has_variance())
    source.variance_ = requested_variance(job, requested, reference, settings.variance());
  return source;
}

ChannelNoise ErrorSource::channel_noise(Job& job, const RequestedCube& requested,
                                        bool adds_channels) const {
  if (sigma_ || variance_) {
    return {std::vector(static_cast<std::size_t>(requested.box.shape().z), sigma_.value_or(1)),
            adds_channels ? measure_channel_correlation(job, requested) : std::vector<double>()};
  }
  ChannelNoise noise = measure_channel_noise(job, requested);
  if (!adds_channels) noise.correlation.clear();
  if (std::ranges::none_of(noise.sigmas, [](double sigma) { return sigma > 0; }))
    throw field_error("errors", fmt::format(": these channels of {} have too few pixels with noise "
                                            "to measure it; give --sigma or --variance",
                                            requested.metadata.name));
  if (!noise.flat_channels.empty())
    job.warn(fmt::format(
        "{} of the channels hold one value only, as flagged ones do; they have no error of their "
        "own, and add none to a sum",
        noise.flat_channels.size()));
  return noise;
}

std::optional<AlignedCube> ErrorSource::variance_beside(Job& job, const PlacedCube& placed) const {
  if (!variance_) return std::nullopt;
  RequestedCube variance = *variance_;
  variance.want = placed.want;
  return align(job, variance, {}, placed);
}

const char* ErrorSource::cause_of_blanks() const {
  return variance_ ? "a voxel's variance is blank or negative"
                   : "a channel has too few pixels with noise to measure it; give --sigma";
}

}  // namespace teravox
