// Fetches the mesh of the view's isosurface, which may be that of another open cube.
#pragma once

#include "common/surfaces/shaded_mesh.hpp"
#include "viewer/gui/service/open_cubes.hpp"

namespace teravox::gui {

class SurfaceFeed : public QObject {
  Q_OBJECT

 public:
  SurfaceFeed(Session& session, const OpenCubes& cubes);

  /// Returns null if there is no surface.
  [[nodiscard]] const std::shared_ptr<const ShadedMesh>& mesh() const { return mesh_; }
  /// Returns why the service refused the level, if it did. This is not shown as an error, because a
  /// slider passes through many such levels.
  [[nodiscard]] const QString& refusal() const { return refusal_; }

 Q_SIGNALS:
  void arrived();

 private:
  void refresh();
  void set(std::shared_ptr<const ShadedMesh> mesh, const QString& refusal);

  Session& session_;
  const OpenCubes& cubes_;
  std::string asked_;
  std::uint64_t call_ = 0;
  std::shared_ptr<const ShadedMesh> mesh_;
  QString refusal_;
};

}  // namespace teravox::gui
