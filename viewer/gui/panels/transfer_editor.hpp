// The histogram, with the noise's Gaussian, and over it the range or the opacity points to drag.
#pragma once

#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class TransferEditor : public Plot {
 public:
  explicit TransferEditor(Workspace& workspace);

  /// Whether it edits the slices' range, or else the 3D view's look.
  void edit_slices(bool slices);
  [[nodiscard]] bool is_in_sigma() const {
    return !edits_slices_ && workspace_.session.state().clip.is_on;
  }

  /// What is in use, be it the user's or the service's choice. Nothing until known.
  [[nodiscard]] std::optional<Scale> scale() const;
  /// Empty unless a transfer function is being edited.
  [[nodiscard]] TransferFunction function() const;
  /// With nothing, the service chooses again. Either way it replaces the opacity points.
  void set_scale(const std::optional<Scale>& scale, Pace pace = Pace::settled);
  /// From a value of the cube to the editor's unit.
  [[nodiscard]] double in_own_unit(double value) const;

  /// A value and an opacity, as a place in the plot.
  [[nodiscard]] QPointF place_of(double value, double opacity) const;

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void refresh();
  [[nodiscard]] Levels::Noise own_noise() const;
  [[nodiscard]] double value_at(double place) const;
  void paint_histogram(QPainter& painter, const PlotMap& map) const;
  void paint_look(QPainter& painter, const PlotMap& map) const;
  [[nodiscard]] int point_near(QPointF place) const;
  void take_hold(QPointF place);
  void drag(QPointF place);
  void add_or_recolour(QPointF place);
  void edit_points(const std::function<void(TransferFunction&)>& change, Pace pace = Pace::settled);
  void remove_point();

  Workspace& workspace_;
  bool edits_slices_ = false;
  int grabbed_ = -1;  ///< A point, or an end of the range.
};

}  // namespace teravox::gui
