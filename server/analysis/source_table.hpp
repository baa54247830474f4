// The catalogue of found sources, in voxels and in world units.
#pragma once

#include "common/formats/tables/table.hpp"
#include "server/analysis/flux.hpp"
#include "server/analysis/source_measurement.hpp"

namespace teravox {

/// A source's id is its row, counted from 1. Values that the cube cannot supply are blank.
Table source_table(Job& job, const RequestedCube& requested, const FluxScale& scale,
                   const std::vector<Source>& sources);

}  // namespace teravox
