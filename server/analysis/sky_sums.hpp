// Gathers the clients' sums along the spectral axis, for moments.
#pragma once

#include <cmath>
#include <utility>

#include "common/steps/moment.hpp"
#include "server/job.hpp"

namespace teravox {

/// Runs the step, and returns the sums for every pixel of its box.
inline SkySums sky_sums(Job& job, const CollapseStep& step) {
  std::vector<SkySums> parts = job.run(step);
  const bool first_has_all = parts.front().pixels == step.input.box.with(z_axis, {0, 1});
  SkySums total =
      first_has_all ? std::exchange(parts.front(), {}) : SkySums::of(step.input.box, step.terms);
  for (const SkySums& part : parts) total.merge(part);
  return total;
}

/// Takes the sums of weights, and of their products with a position and with its square. Negative
/// weights can make the variance negative.
inline double variance_at(const SkySums& sums, Index pixel) {
  const double mean = sums.sum(1, pixel) / sums.sum(0, pixel);
  const double variance = sums.sum(2, pixel) / sums.sum(0, pixel) - mean * mean;
  // One channel alone has no spread, but rounding leaves a trace.
  return std::abs(variance) < 1e-14 * mean * mean ? 0 : variance;
}

}  // namespace teravox
