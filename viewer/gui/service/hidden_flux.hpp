// Measures how much flux the sigma clip hides. Faint or extended emission does not stand out from
// the noise around it, so the 3D view could otherwise lose it without a sign.
#pragma once

#include "viewer/gui/service/frame_feed.hpp"
#include "viewer/gui/service/levels.hpp"

namespace teravox::gui {

class HiddenFlux : public QObject {
  Q_OBJECT

 public:
  HiddenFlux(Session& session, const FrameFeed& frames, const Levels& levels);

  /// Returns the share of the crop's flux that is hidden, or 0 if noise could explain it. It
  /// returns nothing while the clip is off, and until that has been measured.
  [[nodiscard]] std::optional<double> share() const;

 Q_SIGNALS:
  void arrived();

 private:
  void refresh();

  Session& session_;
  const FrameFeed& frames_;
  const Levels& levels_;
  Feed<wire::MomentRequest, wire::MomentReply> of_all_;
  Feed<wire::MomentRequest, wire::MomentReply> of_shown_;
};

}  // namespace teravox::gui
