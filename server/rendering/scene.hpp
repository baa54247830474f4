// Settles what a frame is drawn from: the voxels or their reduced copy, and any sigma clip.
#pragma once

#include <optional>

#include "common/protocol/operations/render.pb.h"
#include "server/analysis/noise_map.hpp"
#include "server/rendering/default_look.hpp"
#include "server/rendering/level_matching.hpp"

namespace teravox {

class Scene {
 public:
  /// Places the cube, and reads as much of it as the frame needs beforehand.
  Scene(Job& job, RequestedCube requested, const wire::RenderRequest& request, const Camera& camera,
        RenderMode mode);

  /// This is the cube that the rays go through.
  [[nodiscard]] const Placement& drawn() const { return *drawn_; }
  [[nodiscard]] const FramePlan& plan() const { return plan_; }
  [[nodiscard]] HeldClip clip() const { return drawn_clipping_.clip; }
  [[nodiscard]] const LevelMatch& match() const { return match_; }
  [[nodiscard]] bool is_fast() const { return is_fast_; }
  /// With a clip, values are in units of the local noise.
  [[nodiscard]] bool is_clipped() const { return clipping_.holding != nullptr; }
  /// Returns the part of the cube that has been read, if the frame is a rough one.
  [[nodiscard]] std::optional<double> rough_fraction() const {
    return rough_ ? std::optional(rough_->fraction) : std::nullopt;
  }
  [[nodiscard]] Look default_look() const;
  [[nodiscard]] bool is_featureless() const { return !is_clipped() && levels().is_featureless; }

 private:
  void make_fast(const Camera& camera, Index preview, const std::optional<ClipPlan>& clip);
  [[nodiscard]] Levels levels() const;
  [[nodiscard]] NoiseTexture texture() const;

  Job& job_;
  RenderMode mode_;
  FramePlan plan_;
  PlacedCube placed_;
  Placement* drawn_ = nullptr;
  Clipping clipping_;
  Clipping drawn_clipping_;
  LevelMatch match_;
  bool is_fast_ = false;
  std::shared_ptr<const Digest::Findings> rough_;
};

}  // namespace teravox
