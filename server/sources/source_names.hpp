// Names a source after its position, in the form that the IAU recommends.
#pragma once

#include <string>

#include "common/astro/wcs.hpp"

namespace teravox {

/// Returns a name such as "TVX J034056.68-223342.9", or "" if the place has no known sky position.
std::string source_name(const Wcs& wcs, Point place);

}  // namespace teravox
