// Predicts a frame's time by walking through the schedule that the clients would run.
#pragma once

#include <optional>

#include "common/performance/machine.hpp"
#include "common/rendering/schedule.hpp"

namespace teravox {

/// In seconds. Encoding and the way to the caller are apart, in delivery_seconds().
struct FrameTime {
  Compositor compositor = Compositor::direct_send;
  double cast = 0;       ///< Of the slowest client.
  double composite = 0;  ///< From then until the server has every cell.
  double finish = 0;

  [[nodiscard]] double total() const { return cast + composite + finish; }
};

/// With many clients, direct send has too many messages to win, and too many to price quickly.
inline bool is_worth_pricing(Compositor compositor, int clients) {
  return compositor != Compositor::direct_send || clients <= 256;
}

/// Without a compositor, the quickest one's.
FrameTime predict_frame(const Machine& machine, const Partition& partition,
                        std::span<const int> nodes, const FramePlan& plan, RenderMode mode,
                        std::optional<Compositor> compositor = {});

/// To encode a picture, send it to the caller and decode it. Without a codec it goes as it is.
double delivery_seconds(const Machine& machine, double pixels, const Codec* codec);

/// The node of each of so many clients, on a machine like this one.
std::vector<int> nodes_like(const Machine& machine, int clients);

}  // namespace teravox
