// Propagates the voxels' noise into a spectrum over an aperture, and into its flux.
#pragma once

#include <vector>

#include "common/protocol/operations/spectrum.pb.h"
#include "common/steps/aperture.hpp"
#include "server/analysis/error_source.hpp"
#include "server/analysis/flux.hpp"
#include "server/analysis/spectrum_places.hpp"

namespace teravox {

/// Holds what the spectrum itself has found. The lists have an entry for each channel of the box.
struct SummedAperture {
  Aperture aperture;
  FluxScale scale;
  std::vector<ApertureSum> sums;
  Box extent;  ///< No voxel outside this box has counted.
  /// These turn the weighted sums into the integrated flux. The list is empty if there is none.
  std::vector<double> integral_factors = {};
};

/// Sets the reply's errors. The cube's box must be the aperture's.
void add_aperture_errors(Job& job, const PlacedCube& placed, const ErrorSource& source,
                         const SummedAperture& summed, wire::SpectrumReply& reply);

}  // namespace teravox
