// Tables whose header gives each column's place in a line: IPAC's, and the machine-readable tables
// (MRT) of the journals and the CDS.
#pragma once

#include "common/formats/catalogues/text_layout.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

struct FixedWidthLayout {
  struct Place {
    Range letters;
    std::string null = {};  ///< This text stands for a missing value.
  };

  std::string format;
  std::vector<Field> fields = {};
  std::vector<Place> places = {};
  bool has_gaps = false;  ///< If so, the letter before and after each place must be a space.
  Lines::size_type header_lines = 0;
  std::size_t header_bytes = 0;

  void end_header(Lines lines, std::size_t count);
};

/// These return nothing if the lines are not the head of such a table.
std::optional<FixedWidthLayout> ipac_layout(Lines lines);
std::optional<FixedWidthLayout> mrt_layout(Lines lines, const ByteStream& stream);

std::unique_ptr<TableReader> open_fixed_width_table(ByteStream stream, FixedWidthLayout layout);

}  // namespace teravox
