// Makes the requests that are needed to draw a view.
#pragma once

#include "common/geometry/camera.hpp"
#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/noise.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "common/protocol/operations/render.pb.h"
#include "common/protocol/operations/slice.pb.h"
#include "common/protocol/operations/spectrum.pb.h"
#include "common/protocol/operations/stats.pb.h"
#include "viewer/figures/cube_facts.hpp"
#include "viewer/figures/results.hpp"
#include "viewer/gui/model/recipes.hpp"

namespace teravox::gui {

/// Combines a ViewState with its cube's facts, and fills in every default. Both must outlive it.
class View {
 public:
  View(const ViewState& view_state, const CubeFacts& cube_facts);

  [[nodiscard]] Camera camera(int width, int height) const;
  /// Returns a reference to the cube that is shown, with the crop applied.
  [[nodiscard]] wire::CubeRef cube() const;
  [[nodiscard]] wire::CubeRef cube(Range channels) const;
  template <class Request>
  [[nodiscard]] Request request() const {
    Request made;
    *made.mutable_cube() = cube();
    return made;
  }

  [[nodiscard]] wire::RenderRequest frame(int width, int height) const;
  /// Requests the values along the ray of one pixel of frame(), counted from the lower left.
  [[nodiscard]] wire::SpectrumRequest pick(int width, int height, double px, double py) const;
  [[nodiscard]] wire::SpectrumRequest spectrum() const;
  /// Requests the plane through the crosshair.
  [[nodiscard]] wire::SliceRequest slice(int fixed_axis) const;
  /// Requests only `part` of that plane, with `bin` voxels to a pixel along each axis.
  [[nodiscard]] wire::SliceRequest slice(int fixed_axis, const Box& part, Voxel bin) const;
  [[nodiscard]] wire::NoiseRequest mini_map() const;
  /// Requests a map of the voxels that the moment's settings choose.
  [[nodiscard]] wire::MomentRequest moment(Index order, Range channels) const;
  // These return nothing if the view does not include that plot.
  [[nodiscard]] std::optional<wire::NoiseRequest> channel_noise() const;
  [[nodiscard]] std::optional<wire::PvRequest> pv() const;
  [[nodiscard]] std::optional<wire::MomentRequest> moment() const;
  /// Requests the flux and its error in the chosen region, or else in the circle at the crosshair.
  [[nodiscard]] std::optional<wire::SpectrumRequest> flux(Range channels) const;
  [[nodiscard]] std::optional<wire::StatsRequest> region_statistics(Range channels) const;
  /// Requests the crosshair's voxel, or its channel of the chosen region, in each step of a series.
  [[nodiscard]] std::optional<wire::StatsRequest> light_curve() const;

  [[nodiscard]] bool contains(Point point, int axes = 3) const;
  [[nodiscard]] Voxel nearest(Point point) const;

  const ViewState& state;
  const CubeFacts& facts;
  Box box;
  Range line_channels;  ///< These lie in the box, and are all of it unless the user chose some.
  MainView main_view;
  Voxel crosshair;
  std::string spectral_type;

 private:
  [[nodiscard]] std::string converted_type() const {
    return spectral_type == channel_type ? "" : spectral_type;
  }
  [[nodiscard]] wire::ClipSettings clip(double threshold) const;
};

}  // namespace teravox::gui
