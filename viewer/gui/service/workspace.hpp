// Holds the session, and the results that more than one panel needs. It outlives the window.
#pragma once

#include "viewer/gui/service/frame_feed.hpp"
#include "viewer/gui/service/levels.hpp"
#include "viewer/gui/service/sources.hpp"
#include "viewer/gui/service/surface_feed.hpp"
#include "viewer/gui/service/view_sharing.hpp"

namespace teravox::gui {

class Workspace : public QObject {
  Q_OBJECT

 public:
  Workspace() {
    connect(&session, &Session::changed, this, [this] {
      const std::optional<View> view = session.loaded_view();
      const Clip& clip = session.state().clip;
      // Rendering a clipped frame measures the mini-map, so asking after that costs nothing more.
      const bool is_measured = frames.frame() && frames.frame()->is_clipped;
      if (!view || !(clip.is_on ? is_measured : clip.shows_clients))
        return view ? mini_map.clear() : mini_map.want(std::nullopt);
      wire::NoiseRequest request = view->mini_map();
      request.set_summary_only(true);
      mini_map.want(request);
    });
    connect(&frames, &FrameFeed::arrived, this, [this] {
      if (frames.frame() && frames.frame()->is_clipped && mini_map.result() == nullptr)
        Q_EMIT session.changed();
    });
  }

  Session session;
  FrameFeed frames{session};
  Levels levels{session};
  ViewSharing sharing{session};
  SurfaceFeed surface{session};
  Sources sources{session};
  Feed<wire::NoiseRequest, wire::NoiseReply> mini_map{session,
                                                      [this] { Q_EMIT mini_map_arrived(); }};

 Q_SIGNALS:
  void mini_map_arrived();
};

}  // namespace teravox::gui
