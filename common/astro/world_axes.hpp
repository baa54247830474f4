// What a file says about its axes, in a form that needs no file. A reader of any format supplies
// this, and world coordinates are built from it alone.
#pragma once

#include <map>
#include <vector>

#include "common/astro/axes.hpp"
#include "common/astro/coordinate_cards.hpp"

namespace teravox {

/// The arrays behind an axis of the -TAB kind, as paper III of the FITS standard defines them.
struct LookupTable {
  std::vector<Index> shape;  ///< These are the dimensions of `coordinates`, fastest first.
  std::vector<double> coordinates;
  std::vector<double> index = {};  ///< This is empty if the axis has no indexing vector.
};

struct WorldAxes {
  CoordinateCards coordinates;
  AxisMap map;
  /// The key is the file's axis, counted from 0. A table that could not be read is missing.
  std::map<int, LookupTable> tables = {};
  /// These are the cards that `coordinates` came from, so that an override can edit them.
  HeaderCards given = {};
};

}  // namespace teravox
