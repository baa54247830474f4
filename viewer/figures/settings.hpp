// Choices that shape a figure, as plain values that need no Qt.
#pragma once

#include "common/geometry/box.hpp"
#include "common/rendering/colour_map.hpp"

namespace teravox::figures {

/// This takes the place of a spectral type, such as FREQ, when z is shown in channels.
inline constexpr const char* channel_type = "CHANNEL";

/// The values at the two ends of a colour map, and the stretch between them.
struct Scale {
  double low = 0;
  double high = 1;
  Stretch stretch = Stretch::linear;

  friend bool operator==(const Scale&, const Scale&) = default;
};

struct Segment {
  Point start;
  Point end;
  Index samples = 2;

  friend bool operator==(const Segment&, const Segment&) = default;
};

}  // namespace teravox::figures
