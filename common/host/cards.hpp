// Whether this machine has a GPU, whatever its driver says.
#pragma once

#include <string>

namespace teravox {

/// Looks for a display or 3D controller of NVIDIA's on the PCI bus. `root` stands for /.
bool has_nvidia_card(const std::string& root = "");

}  // namespace teravox
