// The options with which a request corrects a cube's header.
#pragma once

#include "common/astro/cube_metadata.hpp"
#include "common/protocol/cube.pb.h"

namespace teravox {

/// Applies the rest frequency, the velocity convention, the beam, the units and any changes of the
/// spectral type. Throws a usage Error for an impossible one.
void apply_overrides(const wire::CubeRef& reference, CubeMetadata& cube);

/// These check a beam or a unit that a request gives. An error names the option `field`.
Beam beam_in(const google::protobuf::RepeatedField<double>& given, const char* field);
std::string unit_in(const std::string& typed, const char* field);

}  // namespace teravox
