// A mark is the position in the cube of a detected source or of a catalogue row.
#pragma once

#include <QString>
#include <vector>

#include "common/formats/tables/table.hpp"
#include "viewer/figures/cube_facts.hpp"

namespace teravox::figures {

struct Mark {
  Point place;  ///< z is NaN for a row without a velocity.
  QString label;
  Box extent = {};  ///< This is a source's bounding box. It is empty for a catalogue row.
  bool is_chosen = false;
};

struct Marks {
  std::vector<Mark> sources;
  std::vector<Mark> catalogue;
};

std::vector<Mark> marks_of_sources(const Table& sources);

/// The rows of a catalogue that lie in or near a cube.
struct PlacedCatalogue {
  std::vector<Mark> marks;
  Table positions;  ///< This holds ra and dec in ICRS, with one row for each mark.
  QString summary;
  std::vector<std::string> warnings;
  std::vector<Index> rows = {};  ///< Each mark comes from this row of the file, counted from 0.
};

/// `convention` is VRAD or VOPT if the file's velocities are of that type and in km/s. If it is
/// empty, the file's own description is used. Messages call the file `name`. Any thread may call
/// this.
PlacedCatalogue place_catalogue(const std::string& path, const std::string& name,
                                const std::string& convention, const CubeFacts& facts);

}  // namespace teravox::figures
