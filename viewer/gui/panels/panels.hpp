// Makes the panels of the docks. Other code finds a panel's widgets by their object names.
#pragma once

#include <QWidget>

#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// Lets the user choose a cube's file. It returns an empty path if they cancel.
using CubeChooser = std::function<std::string()>;

/// This panel sets the rendering mode, the colours, the range and the transfer function.
QWidget* make_display_panel(Workspace& workspace);
QWidget* make_clip_panel(Workspace& workspace);
/// This panel sets the crop and the camera.
QWidget* make_crop_panel(Workspace& workspace);
/// This panel shows statistics, and controls the isosurface and smoothing.
QWidget* make_analysis_panel(Workspace& workspace);
QWidget* make_sources_panel(Workspace& workspace);

QWidget* make_slices_panel(Workspace& workspace);
QWidget* make_spectrum_panel(Workspace& workspace);
QWidget* make_pv_panel(Workspace& workspace);
QWidget* make_moment_panel(Workspace& workspace);
QWidget* make_channel_noise_panel(Workspace& workspace);
/// This panel shows the header, chooses the HDU and the Stokes plane, and takes corrections.
QWidget* make_header_panel(Workspace& workspace);
QWidget* make_regions_panel(Workspace& workspace);
QWidget* make_flow_panel(Workspace& workspace, const CubeChooser& choose_cube);
QWidget* make_light_curve_panel(Workspace& workspace);
/// Makes the row with the slider of a series. It is hidden for any other cube.
QWidget* make_time_bar(Workspace& workspace);

/// Adds the shapes of a DS9 or CRTF file on this computer. Errors name the file.
void import_regions(Session& session, const std::string& path);

}  // namespace teravox::gui
