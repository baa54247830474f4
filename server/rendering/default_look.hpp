// Chooses ranges, stretches and transfer functions that show the sources of an unfamiliar cube.
#pragma once

#include <vector>

#include "common/geometry/box.hpp"
#include "common/rendering/colour_map.hpp"
#include "common/rendering/transfer_function.hpp"

namespace teravox {

struct Levels {
  double center = 0;  ///< The centre of the noise.
  double sigma = 0;   ///< This is 0 for a mask or a model, which has no noise.
  double min = 0;
  double max = 1;
  bool is_featureless = true;  ///< The values are all equal or blank.
};

/// `sample` must have no blanks.
Levels measure_levels(std::vector<float> sample, double min, double max);

struct Look {
  double low = 0;
  double high = 1;
  Stretch stretch = Stretch::linear;
};

Look default_look(const Levels& levels, Voxel shape, RenderMode mode);

/// Returns a look for values in units of the local sigma, from a clip's threshold to the peak.
Look clipped_look(double threshold, double peak, RenderMode mode);

/// Returns a function that is transparent at the look's low end, and ever more opaque above it.
TransferFunction transfer_function_for(const Look& look, const ColourMap& colours, Voxel shape,
                                       double z_scale);

}  // namespace teravox
