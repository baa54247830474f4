// What a cube would cost on so many clients of a machine, and which count to ask for.
#pragma once

#include <vector>

#include "common/performance/frame_time.hpp"

namespace teravox {

/// An orbit about y, with the whole cube in view.
struct Workload {
  Voxel shape;
  int width = 1000;
  int height = 1000;
  double elevation_deg = 0;
  RenderMode mode = RenderMode::maximum;
  Index preview = 1;
  std::optional<Compositor> compositor = {};
};

/// Times are in seconds.
struct Forecast {
  int clients = 0;
  Index bytes_per_client = 0;
  bool fits = false;
  double load = 0;
  FrameTime frame;      ///< The orbit's mean, with the compositor that is best over all of it.
  double delivery = 0;  ///< Lossless, by the quicker encoding.
  double stats = 0;
  double histogram = 0;
  double median = 0;

  [[nodiscard]] double frame_seconds() const { return frame.total() + delivery; }
};

Forecast forecast(const Machine& machine, const Workload& workload, int clients);

/// The fewest clients that hold the cube.  Nothing if `most` do not.
std::optional<int> fewest_clients(const Machine& machine, Voxel shape, int most);

/// Of those that fit, the fewest clients that reach the frame rate, or else come within a tenth of
/// the best. The forecasts ascend in clients. Null if none fits.
const Forecast* recommend(const std::vector<Forecast>& forecasts, double frames_per_second);

}  // namespace teravox
