// Measures the chosen region, or the circle at the crosshair, in this channel and over the line.
#pragma once

#include "viewer/gui/service/feed.hpp"

namespace teravox::gui {

class Measurements : public QObject {
  Q_OBJECT

 public:
  explicit Measurements(Session& session)
      : of_channel(feeds_for(session)), of_line(feeds_for(session)) {
    connect(&session, &Session::changed, this, [this, &session] {
      const std::optional<View> view = session.loaded_view();
      const auto ask = [&](Feeds& feeds, std::optional<Range> channels) {
        const auto follow = [](auto& feed, const auto& request) {
          request ? feed.want(request, Pace::live) : feed.clear();
        };
        follow(feeds.statistics, channels ? view->region_statistics(*channels) : std::nullopt);
        follow(feeds.flux, channels ? view->flux(*channels) : std::nullopt);
      };
      const bool has_region = view && view->state.chosen_region;
      ask(of_channel, has_region ? std::optional(Range{view->crosshair.z, view->crosshair.z + 1})
                                 : std::nullopt);
      ask(of_line,
          view && !view->facts.is_image() ? std::optional(view->line_channels) : std::nullopt);
      Q_EMIT changed();
    });
  }

  struct Feeds {
    Feed<wire::StatsRequest, wire::StatsReply> statistics;
    Feed<wire::SpectrumRequest, wire::SpectrumReply> flux;
  };
  Feeds of_channel;
  Feeds of_line;

 Q_SIGNALS:
  void changed();

 private:
  /// A notice would move the map under the mouse, so the panels show the warnings.
  Feeds feeds_for(Session& session) {
    const auto announce = [this] { Q_EMIT changed(); };
    return {{session, announce, Manner::is_silent}, {session, announce, Manner::is_silent}};
  }
};

}  // namespace teravox::gui
