// The YAML in the comments at the top of an ECSV file, which is astropy's form of CSV.
#pragma once

#include <span>

#include "common/formats/catalogues/table_reader.hpp"

namespace teravox {

/// Sets the units that the lines declare, and returns the sky frames that they name. It does
/// nothing unless the first line says ECSV.
std::vector<std::string> read_ecsv_header(std::span<const std::string_view> lines,
                                          std::vector<Field>& fields);

/// astropy describes each SkyCoord column in YAML, in ECSV and in FITS. This gives the parts of
/// such a column their frame. It does nothing if the text is not YAML.
void read_sky_columns(const std::string& yaml, std::vector<Field>& fields);

}  // namespace teravox
