#include "viewer/card_check/timed_requests.hpp"

#include <thread>
#include "common/protocol/boxes.hpp"
#include "common/protocol/colour_points.hpp"
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/operations/histogram.pb.h"
#include "common/protocol/operations/isosurface.pb.h"
#include "common/protocol/operations/median.pb.h"
#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/noise.pb.h"
#include "common/protocol/operations/query.pb.h"
#include "common/protocol/operations/smooth.pb.h"
#include "common/protocol/operations/spectrum.pb.h"
#include "common/protocol/operations/stats.pb.h"

namespace teravox::bench {
namespace {

template <class Request>
Request request_for(const wire::CubeRef& cube) {
  Request request;
  *request.mutable_cube() = cube;
  return request;
}

template <class Reply>
Reply ask(Connection& connection, const google::protobuf::MessageLite& request) {
  Reply reply;
  connection.call(request, reply);
  return reply;
}

template <class Reply, class Request>
Case single(const std::string& name, Connection& connection, const Request& request) {
  return {name, [&connection, request] { ask<Reply>(connection, request); }};
}

/// Twelve frames around y, from 20 degrees above.
Case orbit(const std::string& name, Connection& connection, const wire::RenderRequest& request) {
  constexpr int frames = 12;
  return {name,
          [&connection, request] {
            wire::RenderRequest frame = request;
            frame.mutable_camera()->set_elevation_deg(20);
            for (int number = 0; number < frames; ++number) {
              frame.mutable_camera()->set_azimuth_deg(360.0 * number / frames);
              ask<wire::RenderReply>(connection, frame);
            }
          },
          frames};
}

wire::RenderRequest in_colour(wire::RenderRequest request, double low, double high, double opacity,
                              int points) {
  request.set_mode(wire::RenderRequest::TRANSFER_FUNCTION);
  TransferFunction function;
  for (int point = 0; point < points; ++point) {
    const double part = point / (points - 1.0);
    function.push_back({std::lerp(low, high, part), {part, part * part, 1 - part}, opacity * part});
  }
  set_transfer_function(*request.mutable_display(), function);
  return request;
}

/// The same case, while another user asks for one median after another.
Case beside_medians(Case alone, Connection& other, const wire::CubeRef& cube) {
  alone.run = [&other, cube, run = alone.run] {
    const std::jthread medians([&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        ask<wire::MedianReply>(other, request_for<wire::MedianRequest>(cube));
    });
    run();
  };
  return alone;
}

void add_spectra(std::vector<Case>& cases, Connection& connection, const wire::CubeRef& cube,
                 Point size) {
  auto spectrum = request_for<wire::SpectrumRequest>(cube);
  const auto add = [&](const std::string& name) {
    cases.push_back(single<wire::SpectrumReply>("spectrum_" + name, connection, spectrum));
  };
  *spectrum.mutable_at() = to_position(0.5 * size, 2);
  add("at");
  *spectrum.mutable_circle()->mutable_center() = to_position(0.5 * size, 2);
  spectrum.mutable_circle()->mutable_radius()->set_value(20);
  add("circle");
  spectrum.mutable_circle()->mutable_radius()->set_value(std::min(size.x, size.y) / 2);
  add("inscribed_circle");
  *spectrum.mutable_line()->mutable_start() = to_position({});
  *spectrum.mutable_line()->mutable_end() = to_position(size - Point{1, 1, 1});
  add("diagonal");
  spectrum.mutable_pick()->set_px(500);
  spectrum.mutable_pick()->set_py(500);
  spectrum.mutable_pick()->mutable_camera()->set_azimuth_deg(30);
  add("pick");
}

void add_maps(std::vector<Case>& cases, Connection& connection, const wire::CubeRef& cube,
              const wire::CubeRef& warm) {
  auto noise = request_for<wire::NoiseRequest>(cube);
  cases.push_back(single<wire::NoiseReply>("noise_mad", connection, noise));
  noise.mutable_noise()->set_estimator(wire::NoiseSettings::STD);
  cases.push_back(single<wire::NoiseReply>("noise_std", connection, noise));

  auto moment = request_for<wire::MomentRequest>(warm);
  moment.set_order(wire::MomentRequest::MEAN);
  cases.push_back(single<wire::MomentReply>("moment_1", connection, moment));
  moment.mutable_clip()->set_threshold(4);
  cases.push_back(single<wire::MomentReply>("moment_1_clipped", connection, moment));

  auto smooth = request_for<wire::SmoothRequest>(cube);
  smooth.mutable_fwhm_xy()->set_value(3);
  smooth.mutable_width_z()->set_value(7);
  smooth.set_keep_as("smoothed");
  smooth.set_overwrite(true);
  cases.push_back(single<wire::SmoothReply>("smooth", connection, smooth));
  cases.back().needs_a_copy = true;
}

void add_searches(std::vector<Case>& cases, Connection& connection, const wire::CubeRef& cube,
                  const wire::Summary& all) {
  for (const auto& [name, least] : {std::pair("selective", std::lerp(all.mean(), all.max(), 0.75)),
                                    std::pair("all", all.min())}) {
    auto query = request_for<wire::QueryRequest>(cube);
    query.set_min(least);
    query.set_limit(1000);
    const auto kernel_seconds = std::make_shared<double>();
    cases.push_back({std::string("query_") + name,
                     [=, &connection] {
                       *kernel_seconds = ask<wire::QueryReply>(connection, query).kernel_seconds();
                     },
                     1, kernel_seconds});
  }
  auto surface = request_for<wire::IsosurfaceRequest>(cube);
  surface.set_level(all.mean() + 5 * all.std());
  cases.push_back(single<wire::IsosurfaceReply>("isosurface", connection, surface));
  surface.set_work(wire::IsosurfaceRequest::ESTIMATE);
  cases.push_back(single<wire::IsosurfaceReply>("isosurface_table", connection, surface));
  cases.push_back(
      single<wire::FindReply>("find", connection, request_for<wire::FindRequest>(cube)));
  cases.back().needs_a_copy = true;
}

void add_clipped_frames(std::vector<Case>& cases, Connection& connection,
                        const wire::RenderRequest& plain) {
  for (const int threshold : {-9, 2, 4, 7}) {
    const std::string suffix = "_clipped_at_" + std::to_string(threshold);
    wire::RenderRequest frame = plain;
    frame.mutable_clip()->set_threshold(threshold);
    cases.push_back(orbit("frame_mip" + suffix, connection, frame));
    cases.push_back(orbit("frame_fog" + suffix, connection, in_colour(frame, -5, 50, 0.02, 3)));
  }
}

/// One frame with its rays near each axis.
void add_sides(std::vector<Case>& cases, Connection& connection, const std::string& name,
               wire::RenderRequest frame) {
  for (const auto& [axis, azimuth, elevation] :
       {std::tuple("x", 60, 20), {"y", 20, 60}, {"z", 30, 20}}) {
    frame.mutable_camera()->set_azimuth_deg(azimuth);
    frame.mutable_camera()->set_elevation_deg(elevation);
    cases.push_back(single<wire::RenderReply>(name + "_near_" + axis, connection, frame));
  }
}

}  // namespace

std::vector<Case> make_cases(Connection& connection, Connection& other, const wire::CubeRef& cube,
                             Voxel shape, int frame_pixels) {
  auto stats = request_for<wire::StatsRequest>(cube);
  const wire::Summary all = ask<wire::StatsReply>(connection, stats).all();
  std::vector<Case> cases{single<wire::StatsReply>("stats", connection, stats)};
  stats.set_per_channel(true);
  cases.push_back(single<wire::StatsReply>("stats_per_channel", connection, stats));

  auto histogram = request_for<wire::HistogramRequest>(cube);
  histogram.set_bins(1024);
  histogram.add_range(all.min());
  histogram.add_range(all.max());
  cases.push_back(single<wire::HistogramReply>("histogram", connection, histogram));

  auto median = request_for<wire::MedianRequest>(cube);
  cases.push_back(single<wire::MedianReply>("median", connection, median));
  median.set_mad(true);
  cases.push_back(single<wire::MedianReply>("median_and_mad", connection, median));
  median.set_mad(false);
  median.set_method(wire::MedianRequest::TORBEN);
  cases.push_back(single<wire::MedianReply>("median_torben", connection, median));

  // Frames may use what the service remembers, as a viewer's do.
  wire::CubeRef warm = cube;
  warm.set_no_cache(false);
  auto frame = request_for<wire::RenderRequest>(warm);
  frame.mutable_camera()->set_width(frame_pixels);
  frame.mutable_camera()->set_height(frame_pixels);
  cases.push_back(orbit("frame_mip", connection, frame));
  cases.push_back(orbit("frame_fog", connection, in_colour(frame, all.min(), all.max(), 0.02, 3)));
  cases.push_back(
      orbit("frame_fog_16_points", connection, in_colour(frame, all.min(), all.max(), 0.02, 16)));
  cases.push_back(
      orbit("frame_sparse", connection,
            in_colour(frame, std::min(all.mean() + 5 * all.std(), all.max()), all.max(), 0.5, 3)));
  cases.push_back(
      beside_medians(orbit("frame_mip_beside_medians", connection, frame), other, cube));
  add_sides(cases, connection, "frame_mip", frame);
  // So thin that no ray ends early, however large the cube.
  const double haze = std::min(0.02, 2 / to_point(shape).x);
  add_sides(cases, connection, "frame_fog", in_colour(frame, all.min(), all.max(), haze, 3));
  add_clipped_frames(cases, connection, frame);
  add_spectra(cases, connection, cube, to_point(shape));
  add_maps(cases, connection, cube, warm);
  add_searches(cases, connection, cube, all);
  return cases;
}

}  // namespace teravox::bench
