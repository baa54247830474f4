// Reads the seeds of a trace from a table in any format that a catalogue may have.
#pragma once

#include <string>
#include <vector>

namespace teravox {

/// Returns x, y and z of each row in turn, in voxels.
std::vector<double> read_seeds(const std::string& path, std::vector<std::string>& warnings);

}  // namespace teravox
