// teravox info

#include "common/protocol/operations/info.pb.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "common/base/text.hpp"
#include "common/geometry/box.hpp"
#include "viewer/cli/request_command.hpp"

namespace teravox {
namespace {

void add_json(const wire::InfoReply& info, Report& report) {
  report.set("shape", Json::list(info.shape()));
  report.set("first_voxel", Json::list(info.first_voxel()));
  report.set("hdu", info.hdu());
  report.set("format", Json::text_or_null(info.format()));
  report.set("times", info.times().empty() ? Json() : Json::list(info.times()));
  if (info.files() > 0) report.set("files", info.files());
  if (!info.dataset().empty()) report.set("dataset", info.dataset());
  report.set("unit", info.unit());
  report.set("bytes", info.bytes());
  report.set("object", Json::text_or_null(info.object()));
  const wire::InfoReply::Beam& beam = info.beam();
  report.set("beam", info.has_beam() ? Json::object({{"major", beam.major_arcsec()},
                                                     {"minor", beam.minor_arcsec()},
                                                     {"pa", beam.position_angle_deg()},
                                                     {"varies", beam.varies()}})
                                     : Json());
  report.set("spectral_type", Json::text_or_null(info.spectral_type()));
  report.set("specsys", Json::text_or_null(info.specsys()));
  report.set("rest_freq", info.has_rest_frequency_hz() ? Json(info.rest_frequency_hz()) : Json());
  report.set("spectral_range", Json::list(info.spectral_range()));
  report.set("sky_frame", Json::text_or_null(info.sky_frame()));
  report.set("equinox", info.has_equinox() ? Json(info.equinox()) : Json());
  if (!info.world().empty()) report.set("world", Json::list(info.world()));
  if (!info.voxel().empty()) report.set("voxel", Json::list(info.voxel()));
}

std::string place_text(const wire::InfoReply& info) {
  const std::string files = info.files() > 0 ? fmt::format(" of {} files", info.files()) : "";
  if (info.format() == "hdf5")
    return fmt::format(", in the HDF5 dataset {}{}", info.dataset(), files);
  if (info.format() == "casa" || info.format() == "miriad")
    return fmt::format(", in the {} image{}", upper_case(info.format()), files);
  return fmt::format(", in HDU {}{}", info.hdu(), files);
}

void add_lines(const wire::InfoReply& info, Report& report) {
  const DisplayUnit unit = DisplayUnit::of(info.spectral_type(), info.center(2));
  if (!info.object().empty()) report.line("object", info.object());
  if (info.first_voxel_size() == 3 && std::ranges::max(info.first_voxel()) > 0)
    report.line("first voxel", fmt::format("{}", fmt::join(info.first_voxel(), ",")));
  report.line("shape", fmt::format("{} voxels, {} as float32{}",
                                   shape_text({info.shape(0), info.shape(1), info.shape(2)}),
                                   size_text(static_cast<double>(info.bytes())), place_text(info)));
  if (!info.times().empty())
    report.line("series",
                fmt::format("{} steps over {:.6g} s", info.times_size(), *info.times().rbegin()));
  report.line("unit", info.unit().empty() ? "not stated" : info.unit());
  if (!info.sky_frame().empty()) {
    report.line("centre",
                fmt::format("{}  {}{}", sky_text(info.center(0), info.center(1), info.sky_frame()),
                            info.sky_frame(),
                            info.has_equinox() ? fmt::format(", equinox {}", info.equinox()) : ""));
    report.line("pixel",
                fmt::format("{:.4g} x {:.4g} arcsec", info.pixel_arcsec(0), info.pixel_arcsec(1)));
  }
  if (info.has_beam()) {
    report.line("beam",
                fmt::format("{:.4g} x {:.4g} arcsec at {:.1f} deg{}", info.beam().major_arcsec(),
                            info.beam().minor_arcsec(), info.beam().position_angle_deg(),
                            info.beam().varies() ? " (the median; each channel has its own)" : ""));
  }
  if (!info.spectral_type().empty()) {
    report.line("spectral", fmt::format("{} to {} {}  {}", unit.number(info.spectral_range(0)),
                                        unit.number(info.spectral_range(1)), unit.name,
                                        convention_text(info.spectral_type(), info.specsys())));
  }
  if (info.has_rest_frequency_hz()) {
    const DisplayUnit frequency = DisplayUnit::of("FREQ", info.rest_frequency_hz());
    report.line("rest frequency",
                frequency.number(info.rest_frequency_hz()) + ' ' + frequency.name);
  }
  if (!info.world().empty()) {
    report.line("world",
                fmt::format("{}  {} {}", sky_text(info.world(0), info.world(1), info.sky_frame()),
                            unit.number(info.world(2)), unit.name));
  }
  if (!info.voxel().empty())
    report.line("voxel",
                fmt::format("{:.3f},{:.3f},{:.3f}", info.voxel(0), info.voxel(1), info.voxel(2)));
}

class Info final : public RequestCommand<wire::InfoRequest> {
  void answer(const Invocation& /*invocation*/, Report& report) override {
    const auto info = service_.call<wire::InfoReply>(request_, report);
    add_json(info, report);
    add_lines(info, report);
  }
};

const CommandRegistration<Info> info_command(
    {10, "info", "Shape, unit, beam and coordinates, from the header alone",
     "teravox info cube.fits --at 10,20,30"});

}  // namespace
}  // namespace teravox
