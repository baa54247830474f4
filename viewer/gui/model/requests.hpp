// From a view to the requests that draw it.
#pragma once

#include "common/geometry/camera.hpp"
#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/noise.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "common/protocol/operations/render.pb.h"
#include "common/protocol/operations/slice.pb.h"
#include "common/protocol/operations/smooth.pb.h"
#include "common/protocol/operations/spectrum.pb.h"
#include "viewer/figures/cube_facts.hpp"
#include "viewer/gui/model/view_state.hpp"
#include "viewer/figures/results.hpp"

namespace teravox::gui {

/// The file, or one of the view's derived cubes.
wire::CubeRef cube_reference(const ViewState& state, const std::string& derived_name,
                             const std::optional<Box>& box = {});
wire::SmoothRequest smooth_request(const ViewState& state, const Recipe& recipe);

/// What a service's status says of a cube that was made by this recipe of the view.
std::string lineage_of(const ViewState& state, const std::string& derived_name);

/// A view and its cube, with every default settled. It refers to both.
class View {
 public:
  View(const ViewState& view_state, const CubeFacts& cube_facts);

  [[nodiscard]] Camera camera(int width, int height) const;
  /// The shown cube, cropped.
  [[nodiscard]] wire::CubeRef cube() const;
  template <class Request>
  [[nodiscard]] Request request() const {
    Request made;
    *made.mutable_cube() = cube();
    return made;
  }

  [[nodiscard]] wire::RenderRequest frame(int width, int height) const;
  /// The ray of a pixel of frame(), counted from the lower left.
  [[nodiscard]] wire::SpectrumRequest pick(int width, int height, double px, double py) const;
  [[nodiscard]] wire::SpectrumRequest spectrum() const;
  /// The plane through the crosshair.
  [[nodiscard]] wire::SliceRequest slice(int fixed_axis) const;
  /// The same within a part of the box, and with `bin` voxels to a pixel along each axis.
  [[nodiscard]] wire::SliceRequest slice(int fixed_axis, const Box& part, Voxel bin) const;
  [[nodiscard]] wire::NoiseRequest mini_map() const;
  // Nothing unless the view has such a thing.
  [[nodiscard]] std::optional<wire::NoiseRequest> channel_noise() const;
  [[nodiscard]] std::optional<wire::PvRequest> pv() const;
  [[nodiscard]] std::optional<wire::MomentRequest> moment() const;

  [[nodiscard]] bool contains(Point point, int axes = 3) const;
  [[nodiscard]] Voxel nearest(Point point) const;

  const ViewState& state;
  const CubeFacts& facts;
  Box box;
  Voxel crosshair;
  std::string spectral_type;

 private:
  [[nodiscard]] std::string converted_type() const {
    return spectral_type == channel_type ? "" : spectral_type;
  }
  [[nodiscard]] wire::ClipSettings clip() const;
};

}  // namespace teravox::gui
