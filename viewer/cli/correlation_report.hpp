// Reports the correlation between channels that a result's errors allow for.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <google/protobuf/repeated_field.h>

#include "viewer/cli/report.hpp"

namespace teravox {

inline void report_correlation(const google::protobuf::RepeatedField<double>& correlation,
                               Report& report) {
  report.set("channel_correlation", Json::list(correlation));
  report.line("channels", correlation.empty()
                              ? "independent"
                              : fmt::format("correlated by {:.2f}", fmt::join(correlation, ", ")));
}

}  // namespace teravox
