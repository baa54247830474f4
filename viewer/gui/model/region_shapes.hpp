// Draws, moves and resizes the shapes of regions, by places among a cube's pixels.
#pragma once

#include <QLineF>

#include "common/astro/cube_metadata.hpp"
#include "viewer/figures/cube_facts.hpp"
#include "viewer/figures/map_layers.hpp"
#include "viewer/gui/model/view_state.hpp"

namespace teravox::gui {

/// Says whether a shape is given wholly on the sky, and so means the same on every cube.
bool is_on_sky(const RegionShape& shape);
std::vector<RegionShape> copies_of(const std::vector<SharedShape>& shapes);

/// Returns the text of the chosen shape, less the exclusions after it. It is empty if no shape with
/// an area is chosen.
std::string measured_region(const ViewState& state);

/// Adds shapes, and chooses the first of them. Throws if the view would have too many.
void add_shapes(ViewState& state, const std::vector<RegionShape>& shapes);
void remove_chosen_shape(ViewState& state);

/// The facts must outlive this.
class ShapeEditor {
 public:
  ShapeEditor(const CubeFacts& facts, const std::string& cube_name);

  // New shapes are on the sky if the cube's frame can be converted, and otherwise in pixels.
  [[nodiscard]] RegionShape circle(QLineF radius) const;
  /// Returns a box, or the ellipse within it.
  [[nodiscard]] RegionShape between_corners(RegionShape::Kind kind, QLineF diagonal) const;
  [[nodiscard]] RegionShape polygon(const std::vector<QPointF>& vertices) const;
  /// Reads the shapes of a file's text. Positions that name no frame get the cube's.
  [[nodiscard]] std::vector<RegionShape> imported(const std::string& text,
                                                  std::vector<std::string>& warnings) const;

  // These two are empty for a shape that cannot be laid on the cube.
  [[nodiscard]] std::vector<Polyline> outline(const RegionShape& shape) const;
  /// Returns the vertices, or else the ends of the axes. A circle has one.
  [[nodiscard]] std::vector<QPointF> handles(const RegionShape& shape) const;

  // These two throw if a point would leave the projection.
  [[nodiscard]] RegionShape moved(RegionShape shape, QPointF shift) const;
  /// Moves a vertex, or stretches and turns the shape so that an axis ends at the place.
  [[nodiscard]] RegionShape with_handle_at(RegionShape shape, std::size_t handle,
                                           QPointF place) const;

 private:
  [[nodiscard]] std::vector<QPointF> pixels_of(const RegionShape& shape) const;
  /// Returns a place in the kind of coordinates that a shape's points have.
  [[nodiscard]] RegionPoint point_like(const RegionShape& shape, QPointF place) const;
  [[nodiscard]] RegionShape empty_shape(RegionShape::Kind kind, QPointF first) const;
  [[nodiscard]] double length_for(const RegionShape& shape, QLineF line) const;

  const Wcs& wcs_;
  CubeMetadata cube_;
};

}  // namespace teravox::gui
