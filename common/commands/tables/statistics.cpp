// The options of info, stats, histogram and median.

#include "common/base/text.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/histogram.pb.h"
#include "common/protocol/operations/info.pb.h"
#include "common/protocol/operations/median.pb.h"
#include "common/protocol/operations/stats.pb.h"

namespace teravox {
namespace {

/// Bare numbers are degrees on the sky, and SI units along the spectral axis.
wire::Position read_world(const std::string& text) {
  wire::Position position = read_position(text);
  int axis = 0;
  for (wire::Quantity& coordinate : *position.mutable_coordinates()) {
    if (coordinate.unit() == wire::Quantity::VOXEL)
      coordinate.set_unit(axis < 2 ? wire::Quantity::DEGREE : wire::Quantity::AXIS_SI);
    if (axis < 2 && parse_decimal(coordinate.text()))
      coordinate.set_text(coordinate.text() + "deg");
    ++axis;
  }
  return position;
}

void add_info(OptionTable<wire::InfoRequest>& table) {
  table.add("--at", TERAVOX_FIELD(at), syntax::position("X,Y,Z"),
            "Also give the world coordinates of this voxel");
  table.add("--world", TERAVOX_FIELD(world),
            Syntax<wire::Position>{"LON,LAT,SPECTRAL", read_world, written_position},
            "Also give the voxel here. Bare numbers are degrees and SI");
  table.include(TERAVOX_FIELD(cube), cube_options());
}

void add_stats(OptionTable<wire::StatsRequest>& table) {
  table.add("--per-channel", TERAVOX_FIELD(per_channel), syntax::flag(), "Also for each channel");
  table.add("--per-time", TERAVOX_FIELD(per_time), syntax::flag(),
            "Also for each step of a series");
  table.include(TERAVOX_FIELD(cube), region_cube_options());
}

void add_histogram(OptionTable<wire::HistogramRequest>& table) {
  table.default_request().set_bins(1024);
  table.add("--bins", TERAVOX_FIELD(bins), syntax::whole_number("N", 1, 1 << 20), "Default 1024");
  table.add("--range", TERAVOX_FIELD(range), syntax::numbers("LO,HI", 2),
            "The last bin includes HI (default: minimum to maximum)");
  table.include(TERAVOX_FIELD(cube), region_cube_options());
}

void add_median(OptionTable<wire::MedianRequest>& table) {
  using wire::MedianRequest;
  table.add("--method", TERAVOX_FIELD(method),
            syntax::choice<MedianRequest::Method>(
                {{"select", MedianRequest::SELECT}, {"torben", MedianRequest::TORBEN}}),
            "Both are exact. select (default) takes about one pass");
  table.add("--mad", TERAVOX_FIELD(mad), syntax::flag(), "Also the median absolute deviation");
  table.add("--percentiles", TERAVOX_FIELD(percentiles), syntax::numbers("P,...", 0),
            "Also these, from 0 to 100");
  table.include(TERAVOX_FIELD(cube), region_cube_options());
}

const OptionsRegistration info_options("info", add_info);
const OptionsRegistration stats_options("stats", add_stats);
const OptionsRegistration histogram_options("histogram", add_histogram);
const OptionsRegistration median_options("median", add_median);

}  // namespace
}  // namespace teravox
