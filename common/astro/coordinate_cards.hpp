// Rewrites a header's coordinate cards in standard form. Given a card that it cannot read, wcslib
// would silently use a default instead.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/astro/header_cards.hpp"

namespace teravox {

/// The standard allows 99 axes, but no cube has more than a few.
inline constexpr int most_axes = 9;

struct CoordinateCards {
  /// These have no commentary cards, and a CD matrix is rewritten as PC and CDELT. A velocity of no
  /// stated convention has the type VELOCITY, or an AIPS type such as VELO-LSR.
  HeaderCards cards;
  std::map<int, std::string> faults;  ///< These say why an axis (from 0) cannot be trusted.
  std::vector<std::string> warnings;  ///< These say what was assumed.
  bool is_from_miriad = false;
};

CoordinateCards standard_coordinates(const HeaderCards& header);

}  // namespace teravox
