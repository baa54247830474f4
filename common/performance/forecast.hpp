// Predicts a cube's memory and times for a number of clients, and recommends how many to use.
#pragma once

#include <vector>

#include "common/performance/frame_time.hpp"

namespace teravox {

/// The frames of a workload orbit the y axis, with the whole cube in view.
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
  FrameTime frame;      ///< This is the orbit's mean, with the compositor that is best overall.
  double delivery = 0;  ///< This is for the quicker of the lossless encodings.
  double stats = 0;
  double histogram = 0;
  double median = 0;
  /// These are the times if the cube is streamed from the disk, as it is where it does not fit.
  struct {
    double first_pass = 0;  ///< This also gives the statistics.
    double median = 0;      ///< This and the frames are after the first pass.
    double exact_frame = 0;
    double fast_frame = 0;
  } streamed = {};

  [[nodiscard]] double frame_seconds() const { return frame.total() + delivery; }
};

Forecast forecast(const Machine& machine, const Workload& workload, int clients);

/// Returns the fewest clients that can hold the cube, or nothing if even `most` cannot.
std::optional<int> fewest_clients(const Machine& machine, Voxel shape, int most);

/// Picks the fewest clients that hold the cube and reach the frame rate or, if none reach it, come
/// within a tenth of the best time. `forecasts` must ascend in clients. Returns null if none fits.
const Forecast* recommend(const std::vector<Forecast>& forecasts, double frames_per_second);

}  // namespace teravox
