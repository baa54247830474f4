// Predicts a frame's time by walking through the schedule that the clients would run.
#pragma once

#include <optional>

#include "common/performance/machine.hpp"
#include "common/rendering/schedule.hpp"

namespace teravox {

/// Times are in seconds. They leave out encoding and delivery, which delivery_seconds() gives.
struct FrameTime {
  Compositor compositor = Compositor::direct_send;
  double cast = 0;       ///< This is the casting time of the slowest client.
  double composite = 0;  ///< This runs from then until the server has every screen cell.
  double finish = 0;

  [[nodiscard]] double total() const { return cast + composite + finish; }
};

/// With many clients, direct send has too many messages to be quickest, or to be estimated quickly.
inline bool is_worth_pricing(Compositor compositor, int clients) {
  return compositor != Compositor::direct_send || clients <= 256;
}

/// If no compositor is given, this predicts the time with the quickest one.
FrameTime predict_frame(const Machine& machine, const Partition& partition,
                        std::span<const int> nodes, const FramePlan& plan, RenderMode mode,
                        std::optional<Compositor> compositor = {});

/// Returns the time to encode a picture, send it to the caller and decode it. Null means no codec.
double delivery_seconds(const Machine& machine, double pixels, const Codec* codec);

/// Returns the node that each of this many clients would run on, on such a machine.
std::vector<int> nodes_like(const Machine& machine, int clients);

}  // namespace teravox
