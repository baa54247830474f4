// Holds the session, and the results that more than one panel needs. It outlives the window.
#pragma once

#include "viewer/gui/service/flow_feed.hpp"
#include "viewer/gui/service/hidden_flux.hpp"
#include "viewer/gui/service/history.hpp"
#include "viewer/gui/service/measurements.hpp"
#include "viewer/gui/service/region_outlines.hpp"
#include "viewer/gui/service/sources.hpp"
#include "viewer/gui/service/surface_feed.hpp"
#include "viewer/gui/service/view_sharing.hpp"

namespace teravox::gui {

/// Says what a drag on a map does. Each tool but the pointer serves once.
enum class Tool : std::uint8_t { pointer, circle, ellipse, box, polygon, ruler, pv_line };

class Workspace : public QObject {
  Q_OBJECT

 public:
  Workspace() {
    connect(&session, &Session::changed, this, [this] {
      ask_for_mini_map();
      const std::optional<View> view = session.loaded_view();
      if (view && !view->moment()) moment.clear();
      moment.want(view ? view->moment() : std::nullopt, session.pace());
    });
    connect(&frames, &FrameFeed::arrived, this, &Workspace::ask_for_mini_map);
  }

  [[nodiscard]] Tool tool() const { return tool_; }
  void take_up(Tool tool) {
    if (std::exchange(tool_, tool) != tool) Q_EMIT tool_changed();
  }

  ServiceClient client;
  Session session{client};
  FrameFeed frames{session};
  Levels levels{session};
  OpenCubes cubes{session, levels};
  History history{session, cubes};
  ViewSharing sharing{session, cubes};
  SurfaceFeed surface{session, cubes};
  FlowFeed flow{session};
  Sources sources{session};
  RegionOutlines outlines{session};
  Measurements measurements{session};
  HiddenFlux hidden_flux{session, frames, levels};
  Feed<wire::NoiseRequest, wire::NoiseReply> mini_map{session,
                                                      [this] { Q_EMIT mini_map_arrived(); }};
  Feed<wire::MomentRequest, wire::MomentReply> moment{session, [this] { Q_EMIT moment_arrived(); },
                                                      Manner::is_silent};

 Q_SIGNALS:
  void mini_map_arrived();
  void moment_arrived();
  void tool_changed();

 private:
  void ask_for_mini_map() {
    const std::optional<View> view = session.loaded_view();
    const Clip& clip = session.state().clip;
    // Rendering a clipped frame measures the mini-map, so asking after that costs nothing more.
    const bool is_measured = frames.frame() && frames.frame()->is_clipped;
    if (!view || !(clip.is_on ? is_measured : clip.shows_clients)) return mini_map.clear();
    wire::NoiseRequest request = view->mini_map();
    request.set_summary_only(true);
    mini_map.want(request);
    if (mini_map.is_stale()) Q_EMIT mini_map_arrived();
  }

  Tool tool_ = Tool::pointer;
};

}  // namespace teravox::gui
