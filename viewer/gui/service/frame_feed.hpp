// Fetches the frames of the 3D view: quick previews while the view is moving, then a full one.
#pragma once

#include <QTimer>

#include "viewer/gui/service/feed.hpp"
#include "viewer/gui/service/preview_governor.hpp"

namespace teravox::gui {

class FrameFeed : public QObject {
  Q_OBJECT

 public:
  explicit FrameFeed(Session& session);

  /// The size is in device pixels.
  void set_size(QSize size);
  [[nodiscard]] QSize size() const { return size_; }
  [[nodiscard]] const std::optional<Frame>& frame() const { return frame_; }
  [[nodiscard]] bool is_current() const { return feed_.current() != nullptr; }
  [[nodiscard]] const AnyFeed& feed() const { return feed_; }
  /// The rate is averaged over the last few previews. A full frame counts alone.
  [[nodiscard]] double frames_per_second() const { return 1 / seconds_; }

 Q_SIGNALS:
  void arrived();

 private:
  void refresh(Pace pace);
  void take();
  /// Returns the time that the performance model predicts for a preview.
  [[nodiscard]] double predicted_seconds(const wire::RenderRequest& preview) const;

  Session& session_;
  Feed<wire::RenderRequest, wire::RenderReply> feed_;
  QSize size_;
  std::string last_view_;
  QTimer rest_;
  std::shared_ptr<void> busy_;
  PreviewGovernor governor_;
  std::optional<Frame> frame_;
  double seconds_ = 1;
};

}  // namespace teravox::gui
