// What the keywords of a CASA image say: its coordinates, its beams and its mask.
#pragma once

#include "common/formats/cubes/aips_io.hpp"
#include "common/formats/cubes/described_reader.hpp"

namespace teravox {

/// Takes the object that `table.dat` holds.
AipsRecord table_keywords(AipsObject table);

/// An axis that has been taken out of the image comes back as a last one of length 1.
ImageDescription describe_casa(const AipsRecord& keywords, std::vector<Index> lengths);

/// Adds the beams, and for people to read, the keywords that Teravox does not interpret.
void complete_casa_metadata(const AipsRecord& keywords, CubeMetadata& cube);

}  // namespace teravox
