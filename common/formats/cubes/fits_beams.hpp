// The beam of a FITS cube, in each of the ways that programs store it.
#pragma once

#include "common/astro/beam.hpp"
#include "common/formats/cubes/fits_file.hpp"

namespace teravox {

/// Takes the first of these that gives a beam: a BEAMS table, numbered cards such as BMAJ1, the
/// cards BMAJ and BMIN, and the history that AIPS writes.
Beams read_beams(FitsFile& file);

/// Looks in the header's cards, unless `beams` has a valid beam from a table already.
Beams beams_in_header(const HeaderCards& header, Range channels, Beams beams = {});

}  // namespace teravox
