// Times whole requests from the caller's side, on a cube that fills most of the card.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/base/timing.hpp"
#include "common/geometry/box.hpp"
#include "common/protocol/operations/close.pb.h"
#include "common/protocol/operations/make_noise.pb.h"
#include "viewer/card_check/parts.hpp"
#include "viewer/card_check/timed_requests.hpp"
#include "viewer/connection/private_service.hpp"

namespace teravox::card_check {
namespace {

/// The median of up to five runs, after one to warm up. A slow request gets fewer.
double seconds_of(const bench::Case& one) {
  constexpr double patience_s = 1;
  one.run();
  std::vector<double> times;
  for (const Stopwatch all; times.empty() || (times.size() < 5 && all.seconds() < patience_s);) {
    const Stopwatch each;
    one.run();
    times.push_back(each.seconds() / one.requests);
  }
  return median_of(times);
}

class Timer {
 public:
  Timer(const Target& target, JsonTree& report)
      : target_(target),
        report_(report),
        service_({"--backend=" + target.backend, "--clients=1", "--storage=resident"}),
        connection_(service_.url()),
        other_(service_.url()) {}

  /// Times the requests that need a second cube's memory, or else all the others.
  void time_on_a_cube(double share, bool needs_a_copy) {
    const auto side = static_cast<Index>(std::cbrt(target_.cube_bytes(share) / sizeof(float)));
    const double bytes = make_cube(side);
    const double read_seconds = bytes / (1e9 * report_["copy_gb_per_s"].get<double>());
    wire::CubeRef cube;
    cube.set_path("@noise");
    cube.set_no_cache(true);
    for (const bench::Case& one :
         bench::make_cases(connection_, other_, cube, {side, side, side}, target_.frame_pixels())) {
      if (one.needs_a_copy != needs_a_copy) continue;
      announce("timing " + one.name);
      try {
        const double seconds = seconds_of(one);
        report_["timings"][one.name] = {
            {"ms", 1e3 * seconds}, {"reads", seconds / read_seconds}, {"cube_bytes", bytes}};
      } catch (const Error& error) {
        report_["failures"].push_back(as_utf8(one.name + ": " + error.what()));
      }
    }
    wire::CloseRequest close;
    close.set_path("@noise");
    wire::CloseReply closed;
    connection_.call(close, closed);
  }

 private:
  double make_cube(Index side) {
    announce("making a cube of " + shape_text({side, side, side}));
    wire::MakeNoiseRequest request;
    for (int axis = 0; axis < 3; ++axis) request.add_shape(side);
    request.set_keep_as("noise");
    wire::MakeNoiseReply reply;
    connection_.call(request, reply);
    return static_cast<double>(reply.bytes());
  }

  const Target& target_;
  JsonTree& report_;
  PrivateService service_;
  Connection connection_;
  Connection other_;
};

}  // namespace

JsonTree requests_part(const Target& target) {
  // The card's own speed is measured here too, so that this part can run alone.
  JsonTree baselines = check_kernels(
      target.backend,
      {"--only=cub_", fmt::format("--cube-size={:.0f}", std::min(8e9, target.cube_bytes(0.5)))});
  if (!baselines.value("passed", false)) return baselines;
  JsonTree report{{"passed", false},
                  {"copy_gb_per_s", baselines["copy_gb_per_s"]},
                  {"baselines", baselines["timings"]},
                  {"timings", JsonTree::object()},
                  {"failures", JsonTree::array()}};
  Timer timer(target, report);
  timer.time_on_a_cube(timed_share, false);
  // Replacing a smoothed cube holds three at once.
  timer.time_on_a_cube(timed_share / 3, true);
  report["passed"] = report["failures"].empty();
  return report;
}

}  // namespace teravox::card_check
