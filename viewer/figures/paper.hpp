// Sets plots and renderings on a white page, at the size at which they will be printed.
#pragma once

#include "viewer/figures/figure_file.hpp"
#include "viewer/figures/plot_scene.hpp"
#include "viewer/figures/volume_painter.hpp"

namespace teravox::figures {

// Widths and sizes are in the units of viewer/drawing/page.hpp.

/// The figure shows the intervals `x` and `y`, and is as high as they need.
Figure plot_figure(const PlotScene& scene, Interval x, Interval y, double width);

/// The maps share the axes, the title and the colour bar of the first, and are read row by row.
Figure grid_figure(const std::vector<PlotScene>& maps, int columns, double width);

/// Adds white margins that give a figure the proportions of `shape`.
Figure centred_on_page(const Figure& figure, QSizeF shape);

Figure volume_figure(const VolumeScene& scene, QSizeF size);

}  // namespace teravox::figures
