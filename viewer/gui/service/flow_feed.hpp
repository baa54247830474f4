// Fetches the lines of the view's flow.
#pragma once

#include "viewer/figures/flow_lines.hpp"
#include "viewer/gui/service/feed.hpp"

namespace teravox::gui {

class FlowFeed : public QObject {
  Q_OBJECT

 public:
  explicit FlowFeed(Session& session);

  /// Returns null if there are no lines.
  [[nodiscard]] const std::shared_ptr<const FlowLines>& lines() const { return lines_; }
  /// Says how the lines ended, or why there are none.
  [[nodiscard]] const QString& remark() const { return remark_; }
  /// Returns nothing until the flow has its velocities and its seeds.
  [[nodiscard]] const std::optional<wire::TraceRequest>& request() const { return request_; }

 Q_SIGNALS:
  void arrived();

 private:
  void refresh();
  void trace();
  void set(std::shared_ptr<const FlowLines> lines, const QString& remark);

  Session& session_;
  /// This is the header of the velocity along x, which shows whether it has the view's grid.
  Feed<wire::HeaderRequest, wire::HeaderReply> header_;
  std::optional<wire::TraceRequest> request_;
  std::string asked_;
  std::uint64_t call_ = 0;
  std::shared_ptr<const FlowLines> lines_;
  QString remark_;
};

}  // namespace teravox::gui
