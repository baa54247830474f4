// The lines that a spectrum can be labelled with.
#pragma once

#include "viewer/figures/cube_facts.hpp"

namespace teravox::gui {

struct LineLabel {
  QString name;
  double channel = 0;
};

/// Returns the common lines that lie among a cube's channels at a redshift, with the best known
/// first. Throws if the cube's channels have no frequencies.
std::vector<LineLabel> lines_in(const figures::CubeFacts& facts, double redshift);

}  // namespace teravox::gui
