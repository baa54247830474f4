// The catalogue of found sources, in voxels and in world units.
#pragma once

#include "common/formats/tables/table.hpp"
#include "server/analysis/flux.hpp"
#include "server/sources/measurement.hpp"

namespace teravox {

/// What the errors allow for beside the mini-map and the beam.
struct SourceNoise {
  double correction = 1;                 ///< The true sigma is the mini-map's times this.
  std::vector<double> correlation = {};  ///< This is between channels, at lags 1, 2 and so on.

  /// Returns the error of a sum over consecutive channels, which have these errors each.
  [[nodiscard]] double error_of_sum(std::span<const double> errors) const;
};

/// Values that the cube cannot supply are blank.
Table source_table(Job& job, const RequestedCube& requested, const FluxScale& scale,
                   const std::vector<Source>& sources, const SourceNoise& noise,
                   bool has_all_columns);

}  // namespace teravox
