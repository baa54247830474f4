// Fetches what another open cube has under a map: the channel at the same velocity, or a moment.
#pragma once

#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/service/open_cubes.hpp"

namespace teravox::gui {

class OtherPlane : public AnyFeed {
 public:
  struct Wish {
    Index cube = 0;
    /// A cube gives this moment over the same velocities. Under an image, it always gives one.
    std::optional<Index> moment;
    Box part;       ///< These pixels of the cube that is shown are in sight.
    double pixels;  ///< The map is this many of the screen's pixels wide.
  };
  struct Plane {
    Raster raster;  ///< It is in the other cube's own pixels.
    SharedFacts facts;
    std::optional<wire::MomentRequest::Order> moment;
    Index channel = 0;
    QString title;
    std::string unit;
  };

  OtherPlane(Session& session, const OpenCubes& cubes, std::function<void()> arrived);

  void want(const std::optional<Wish>& wish);
  [[nodiscard]] const std::optional<Plane>& plane() const { return plane_; }
  /// Says why there is no plane, if that is known.
  [[nodiscard]] QString problem() const {
    return problem_ + slices_.refusal() + moments_.refusal();
  }

 private:
  void ask(const Wish& wish, const View& view, const View& other);
  void take();

  Session& session_;
  const OpenCubes& cubes_;
  std::function<void()> arrived_;
  Feed<wire::SliceRequest, wire::SliceReply> slices_;
  Feed<wire::MomentRequest, wire::MomentReply> moments_;
  Index cube_ = -1;
  std::optional<Plane> plane_;
  QString problem_;
};

}  // namespace teravox::gui
