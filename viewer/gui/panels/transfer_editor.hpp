// Shows the histogram and the noise's Gaussian. The user drags the range or opacity points on it.
#pragma once

#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class TransferEditor : public Plot {
 public:
  explicit TransferEditor(Workspace& workspace);

  /// Chooses whether the editor changes the scale of the slices or the look of the 3D view.
  void edit_slices(bool slices);
  [[nodiscard]] bool is_in_sigma() const {
    return !edits_slices_ && workspace_.session.state().clip.is_on;
  }

  /// Returns the scale in use, whether the user or the service chose it, once it is known.
  [[nodiscard]] std::optional<Scale> scale() const;
  /// The result is empty unless a transfer function is being edited.
  [[nodiscard]] TransferFunction function() const;
  /// An empty `scale` restores the automatic one. Setting the 3D view's scale, even to empty, also
  /// drops its opacity points.
  void set_scale(const std::optional<Scale>& scale, Pace pace = Pace::settled);
  /// Converts a value of the cube to the editor's unit, which is sigma if is_in_sigma().
  [[nodiscard]] double in_own_unit(double value) const;

  /// Returns the plot coordinates of a value and an opacity.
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
  int grabbed_ = -1;  ///< This indexes the selected point or end of the range, or is -1.
};

}  // namespace teravox::gui
