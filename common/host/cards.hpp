// Whether this machine has a GPU, whatever its driver says.
#pragma once

#include <string>

namespace teravox {

/// Looks for an NVIDIA display or 3D controller on the PCI bus. `root` replaces / in the paths.
bool has_nvidia_card(const std::string& root = "");

}  // namespace teravox
