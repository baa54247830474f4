// The mesh of the view's isosurface.
#pragma once

#include "common/surfaces/shaded_mesh.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

class SurfaceFeed : public QObject {
  Q_OBJECT

 public:
  explicit SurfaceFeed(Session& session);

  /// Null without one.
  [[nodiscard]] const std::shared_ptr<const ShadedMesh>& mesh() const { return mesh_; }
  /// Why the service refused the level, if it did. A slider passes many such, so this is no alert.
  [[nodiscard]] const QString& refusal() const { return refusal_; }

 Q_SIGNALS:
  void arrived();

 private:
  void refresh();
  void set(std::shared_ptr<const ShadedMesh> mesh, const QString& refusal);

  Session& session_;
  std::string asked_;
  std::uint64_t call_ = 0;
  std::shared_ptr<const ShadedMesh> mesh_;
  QString refusal_;
};

}  // namespace teravox::gui
