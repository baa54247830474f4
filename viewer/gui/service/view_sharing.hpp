// Shares this viewer's view through the service, or follows another's.
#pragma once

#include "common/protocol/operations/shared_view.pb.h"
#include "viewer/gui/service/open_cubes.hpp"

namespace teravox::gui {

class ViewSharing : public QObject {
  Q_OBJECT

 public:
  ViewSharing(Session& session, OpenCubes& cubes);

  /// An empty name stops sharing or following. Starting either one stops the other.
  void share_as(const std::string& name);
  void follow(const std::string& name);

  [[nodiscard]] const std::string& shared_name() const { return shared_; }
  [[nodiscard]] const std::string& followed_name() const { return followed_; }

 Q_SIGNALS:
  void changed();

 private:
  void publish();
  void await(std::uint64_t known_revision);

  Session& session_;
  OpenCubes& cubes_;
  std::string shared_;
  std::string followed_;
  Feed<wire::ShareViewRequest, wire::ShareViewReply> feed_;
  std::uint64_t call_ = 0;
};

}  // namespace teravox::gui
