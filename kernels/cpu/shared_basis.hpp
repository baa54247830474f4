// The orthogonal polynomials that serve every spectrum with a value in each fitted channel.
#pragma once

#include <vector>

#include "common/processing/spectral_fits.hpp"

namespace teravox::cpu {

struct SharedBasis {
  /// The basis is empty if the fit finds each spectrum's lines.
  explicit SharedBasis(const ContinuumFit& fit);

  Index fitted = 0;
  Index first_fitted = 0;
  std::vector<float> values;  ///< Each channel has one for each term.
  /// A term's coefficient is the sum of these times a spectrum. They are 0 in the channels that are
  /// left out, and in one more after the last.
  std::vector<float> weights;
};

}  // namespace teravox::cpu
