// Found sources and catalogue rows, as places in the cube.
#pragma once

#include <QString>
#include <vector>

#include "common/formats/tables/table.hpp"
#include "viewer/figures/cube_facts.hpp"

namespace teravox::figures {

struct Mark {
  Point place;  ///< z is NaN for a row without a velocity.
  QString label;
  Box extent = {};  ///< Of a source.
};

struct Marks {
  std::vector<Mark> sources;
  std::vector<Mark> catalogue;
};

std::vector<Mark> marks_of_sources(const Table& sources);

/// The rows of a catalogue that lie in or near a cube.
struct PlacedCatalogue {
  std::vector<Mark> marks;
  Table positions;  ///< ra and dec in ICRS, a row for each mark.
  QString summary;
  std::vector<std::string> warnings;
};

/// `convention` is VRAD or VOPT for velocities in km/s, or empty for whatever the file says. Any
/// thread may call this.
PlacedCatalogue place_catalogue(const std::string& path, const std::string& convention,
                                const CubeFacts& facts);

}  // namespace teravox::figures
