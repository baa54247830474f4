// A small cube and one valid request of each kind, for the soak test and as seeds for fuzzing.
#pragma once

#include <string>
#include <vector>

#include "common/protocol/envelope.pb.h"

namespace teravox {

/// Writes c.fits, with coordinates, a beam and some blanks, into a folder.
void write_sample_cube(const std::string& folder);

/// Returns requests that give the same reply every time. Their ids are not set.
std::vector<wire::Request> sample_requests(const std::string& cube = "c.fits");

/// Returns requests that ask for parts. Each needs sample_part() three times at the most.
std::vector<wire::Request> sample_uploads();
/// This is both a catalogue and 20 voxels.
std::string sample_part();

}  // namespace teravox
