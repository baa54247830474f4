// Options that several of the quantitative commands share.
#pragma once

#include <optional>

#include "common/options/options.hpp"
#include "common/protocol/noise_settings.pb.h"

namespace teravox {

/// --mask and --source. Declare them right after the cube.
void declare_mask(Options& options, wire::CubeRef& cube);

void declare_spectral(Options& options, std::string& type, const std::string& fallback);

/// --cell and --estimator.
void declare_noise(Options& options, wire::NoiseSettings& noise);

/// --sigma-clip, and the options of its mini-map.
class ClipOptions {
 public:
  void declare(Options& options, const std::string& help);
  /// Nothing without --sigma-clip. Throws if only its other options were given.
  [[nodiscard]] std::optional<wire::ClipSettings> settings() const;

 private:
  std::optional<double> threshold_;
  wire::NoiseSettings noise_;
};

}  // namespace teravox
