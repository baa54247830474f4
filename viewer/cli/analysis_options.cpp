#include "viewer/cli/analysis_options.hpp"

#include <limits>

#include "viewer/options/quantities.hpp"

namespace teravox {

void declare_mask(Options& options, wire::CubeRef& cube) {
  options.value("--mask", "FILE|@NAME", "Only voxels where this cube of the same shape is not 0",
                [&cube](const std::string& text) {
                  if (text.empty()) throw usage_error("the name is empty");
                  cube.set_mask(text);
                });
  options.value(
      "--source", "ID", "Only voxels where the mask equals ID", [&cube](const std::string& text) {
        cube.set_source(
            read_integer(text, std::numeric_limits<int>::min(), std::numeric_limits<int>::max()));
      });
}

void declare_spectral(Options& options, std::string& type, const std::string& fallback) {
  options.choice<std::string>(
      "--spectral", {{"freq", "FREQ"}, {"vrad", "VRAD"}, {"vopt", "VOPT"}, {"wave", "WAVE"}},
      "Frequency, radio or optical velocity, or vacuum wavelength (default: " + fallback + ')',
      store_text(type));
}

void declare_noise(Options& options, wire::NoiseSettings& noise) {
  options.value("--cell", "CX,CY,CZ", "The size of the mini-map's cells (default 30,30,30)",
                [&noise](const std::string& text) {
                  *noise.mutable_cell() = read_position(text).coordinates();
                });
  options.choice<wire::NoiseSettings::Estimator>(
      "--estimator", {{"mad", wire::NoiseSettings::MAD}, {"std", wire::NoiseSettings::STD}},
      "Median and 1.4826 x MAD (default), or mean and standard deviation",
      [&noise](auto estimator) { noise.set_estimator(estimator); });
}

void ClipOptions::declare(Options& options, const std::string& help) {
  options.value("--sigma-clip", "T", help,
                [this](const std::string& text) { threshold_ = read_number(text); });
  declare_noise(options, noise_);
}

std::optional<wire::ClipSettings> ClipOptions::settings() const {
  if (!threshold_) {
    if (noise_.ByteSizeLong() > 0)
      throw usage_error(
          "--cell and --estimator are for --sigma-clip; add it, as in --sigma-clip 4");
    return std::nullopt;
  }
  wire::ClipSettings clip;
  clip.set_threshold(*threshold_);
  *clip.mutable_noise() = noise_;
  return clip;
}

}  // namespace teravox
