// Gives a table one column for each angle, where the file spreads an angle over several columns or
// puts both in one.
#pragma once

#include "common/formats/catalogues/table_reader.hpp"

namespace teravox {

/// Returns a finder that also sees the columns which with_joined_angles() would add.
KeyFinder seeing_joined_angles(KeyFinder find_keys);

/// Adds a right ascension and a declination, as text, to a table that has no such columns but has
/// their parts: RAh, RAm, RAs, DE-, DEd and so on, as at the CDS, or SIMBAD's coord1.
std::unique_ptr<TableReader> with_joined_angles(std::unique_ptr<TableReader> table);

}  // namespace teravox
