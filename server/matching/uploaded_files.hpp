// Receives the catalogue files that a caller sends with a cross-match.
#pragma once

#include <array>

#include "common/host/descriptor.hpp"
#include "server/job.hpp"

namespace teravox {

/// Writes the caller's parts to two nameless scratch files of these sizes, the first one first. A
/// size of 0 gives no file. Throws at once if the scratch folder lacks the room.
std::array<Descriptor, 2> receive_files(Job& job, std::array<Index, 2> sizes);

}  // namespace teravox
