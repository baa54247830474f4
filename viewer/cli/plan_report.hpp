// What `teravox plan` prints.
#pragma once

#include <string>

#include "common/performance/forecast.hpp"
#include "viewer/cli/report.hpp"

namespace teravox {

void report_card(const Card& card, Report& report);
void report_forecasts(const std::vector<Forecast>& forecasts, Report& report);
/// Adds a line of text on what the same clients would do if they streamed the cube.
void report_streaming(const Forecast& one, Report& report);

/// Reports how many clients to use, and the command that starts them. `cube` may be empty.
void report_recommendation(const Forecast& chosen, const Machine& machine, const std::string& cube,
                           Report& report);

/// Reports which is quicker for viewing `frames` frames: rendering on the cluster, or copying the
/// cube and rendering it here.
void report_ways(const Forecast& remote, const Forecast& local, double copy_seconds, Index frames,
                 Report& report);

}  // namespace teravox
