// The variance of a weighted sum along a spectrum, before the weights are wholly known.
#pragma once

#include "common/base/host_device.hpp"

namespace teravox {

/// The moments' errors need the variance of Σ w (c0 + c1 t + c2 t²) I, where t is a channel's place
/// less a pivot. The c follow from the moments, which need the whole spectrum. A part of the
/// spectrum therefore gives its variance as a quadratic form in them, and one pass serves.
///
/// This says where the figures of one pixel lie. With one term there is only the first.
struct ColumnVariance {
  enum Figure : std::uint8_t { c0c0, c0c1, c0c2, c1c1, c1c2, c2c2, pivot, figures };

  static constexpr TERAVOX_HOST_DEVICE Index figures_for(int terms) {
    return terms == 1 ? 1 : Index{figures};
  }
};

}  // namespace teravox
