// Keeps the outlines of the regions on the cube that is shown, and traces only those that change.
#pragma once

#include <map>

#include "viewer/gui/model/region_shapes.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

class RegionOutlines {
 public:
  explicit RegionOutlines(const Session& session) : session_(session) {}

  /// Returns an outline for each region. A cube must be shown.
  [[nodiscard]] const std::shared_ptr<const std::vector<Outline>>& now() const {
    const std::vector<SharedShape>& shapes = session_.state().regions;
    const bool is_same_cube = std::exchange(facts_, session_.facts()) == session_.facts();
    if (is_same_cube && shapes == shapes_) return outlines_;
    std::map<SharedShape, const Outline*> known;
    for (std::size_t index = 0; is_same_cube && index < shapes_.size(); ++index)
      known[shapes_[index]] = &(*outlines_)[index];
    const ShapeEditor editor(*facts_, "the cube");
    std::vector<Outline> outlines;
    outlines.reserve(shapes.size());
    for (const SharedShape& shape : shapes)
      outlines.push_back(known.contains(shape)
                             ? *known[shape]
                             : Outline{editor.outline(*shape), shown(shape->label), !shape->adds});
    shapes_ = shapes;
    return outlines_ = std::make_shared<std::vector<Outline>>(std::move(outlines));
  }

 private:
  const Session& session_;
  mutable SharedFacts facts_;
  mutable std::vector<SharedShape> shapes_;
  mutable std::shared_ptr<const std::vector<Outline>> outlines_;
};

}  // namespace teravox::gui
