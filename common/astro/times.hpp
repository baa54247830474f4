// When a cube was observed, and the times of the steps of a series.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/astro/world_axes.hpp"

namespace teravox {

inline constexpr Index most_steps = 1'000'000;
inline constexpr double seconds_in_a_day = 86400;

/// Returns the seconds from the first step to each, or nothing if the cube has no series axis.
/// Throws if there are over `most_steps`, or if the times do not rise.
std::vector<double> step_times(const WorldAxes& axes, std::vector<std::string>& warnings);

/// What an axis of time says, then DATE-OBS, then MJD-OBS, and last the first of those two that is
/// there. Each counts seconds from MJD 0, with 86,400 in every day. An axis without MJDREF counts
/// from its own zero.
using StatedTimes = std::array<std::optional<double>, 4>;
StatedTimes stated_times(const WorldAxes& axes);

/// Moves the date of a file that holds a series on to the step that was chosen, so that products
/// of that step carry their own time.
void date_the_step(WorldAxes& axes);

/// Sets DATE-OBS and MJD-OBS, unless the date is out of all reason.
void set_observation_date(HeaderCards& cards, double mjd);

}  // namespace teravox
