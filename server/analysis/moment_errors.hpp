// Propagates the voxels' noise into a moment map.
#pragma once

#include <vector>

#include "common/steps/moment.hpp"
#include "server/analysis/error_source.hpp"
#include "server/analysis/moment_axis.hpp"

namespace teravox {

/// Makes a map's sums and its errors in one pass, a band of rows at a time. It keeps the errors,
/// since they are sent after the whole map.
class MomentErrors {
 public:
  /// `step` is the map's own step for the whole box. Its terms say which moment this is.
  MomentErrors(Job& job, const PlacedCube& placed, const ErrorSource& source,
               const CollapseStep& step, const MomentAxis& abscissa);

  /// Returns the most pixels that a band may have, so that its results take little memory.
  [[nodiscard]] Index band_pixels() const { return band_pixels_; }
  /// Returns the sums of the next band, and notes its errors.
  SkySums sum_band(const Box& band);
  /// Returns the errors of all the bands, and warns of those that cannot be trusted.
  const std::vector<float>& finish();
  [[nodiscard]] const std::vector<double>& correlation() const { return step_.noise.correlation; }

 private:
  void add_within(const SumsWithErrors& part, const SkySums& sums);
  void add_between(const BoxValues& earlier, const BoxValues& later, const SkySums& sums);

  /// The moment changes with a voxel at place t as weight x ((t - mean)^order - spread) / scale.
  struct Gradient {
    double mean = 0;
    double spread = 0;
    double scale = 1;
  };
  [[nodiscard]] Gradient gradient_at(const SkySums& sums, Index pixel) const;

  /// These are the variances of the moment, before its scale, and of the sum of the weights.
  struct Variances {
    double of_moment = 0;
    double of_total = 0;
  };

  Job& job_;
  const ErrorSource& source_;
  std::optional<AlignedCube> variance_;
  CollapseWithErrorsStep step_;
  Index band_pixels_ = 0;
  std::vector<Variances> band_;
  std::vector<float> errors_;
  Index unknown_ = 0;
  Index faint_ = 0;
};

}  // namespace teravox
