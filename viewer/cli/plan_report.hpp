// What `teravox plan` prints.
#pragma once

#include <string>

#include "common/performance/forecast.hpp"
#include "viewer/cli/report.hpp"

namespace teravox {

void report_card(const Card& card, Report& report);
void report_forecasts(const std::vector<Forecast>& forecasts, Report& report);

/// `cube` may be empty.
void report_recommendation(const Forecast& chosen, const Machine& machine, const std::string& cube,
                           Report& report);

/// Ranks looking at so many frames on the cluster against copying the cube and looking at them
/// here.
void report_ways(const Forecast& remote, const Forecast& local, double copy_seconds, Index frames,
                 Report& report);

}  // namespace teravox
