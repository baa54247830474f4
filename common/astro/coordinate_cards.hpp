// A header's coordinates in the standard's own words. wcslib would pass over a card that it cannot
// read, and take a default for it in silence.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/astro/header_cards.hpp"

namespace teravox {

/// The standard allows 99 axes, but no cube has more than a few.
inline constexpr int most_axes = 9;

struct CoordinateCards {
  /// Without commentary, and with a CD matrix as PC and CDELT. A velocity of no stated convention
  /// has the type VELOCITY, or one of AIPS.
  HeaderCards cards;
  std::map<int, std::string> faults;  ///< Why an axis, counted from 0, cannot be trusted.
  std::vector<std::string> warnings;  ///< What was assumed.
};

CoordinateCards standard_coordinates(const HeaderCards& header);

}  // namespace teravox
