// Makes the panels of the docks. Other code finds a panel's widgets by their object names.
#pragma once

#include <QWidget>

#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// This panel sets the rendering mode, the colours, the range and the transfer function.
QWidget* make_display_panel(Workspace& workspace);
QWidget* make_clip_panel(Workspace& workspace);
/// This panel sets the crop and the z-stretch.
QWidget* make_crop_panel(Workspace& workspace);
/// This panel shows statistics, and controls the isosurface and smoothing.
QWidget* make_analysis_panel(Workspace& workspace);
QWidget* make_sources_panel(Workspace& workspace);

QWidget* make_slices_panel(Workspace& workspace);
QWidget* make_spectrum_panel(Workspace& workspace);
QWidget* make_pv_panel(Workspace& workspace);
QWidget* make_moment_panel(Workspace& workspace);
QWidget* make_channel_noise_panel(Workspace& workspace);
QWidget* make_header_panel(Workspace& workspace);

}  // namespace teravox::gui
