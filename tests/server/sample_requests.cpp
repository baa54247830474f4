#include "tests/server/sample_requests.hpp"

#include <array>
#include <tuple>

#include "common/formats/images/fits_writer.hpp"
#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/browse.pb.h"
#include "common/protocol/operations/calc.pb.h"
#include "common/protocol/operations/calibrate.pb.h"
#include "common/protocol/operations/contsub.pb.h"
#include "common/protocol/operations/convert.pb.h"
#include "common/protocol/operations/export.pb.h"
#include "common/protocol/operations/find.pb.h"
#include "common/protocol/operations/fit.pb.h"
#include "common/protocol/operations/header.pb.h"
#include "common/protocol/operations/histogram.pb.h"
#include "common/protocol/operations/info.pb.h"
#include "common/protocol/operations/isosurface.pb.h"
#include "common/protocol/operations/mask.pb.h"
#include "common/protocol/operations/median.pb.h"
#include "common/protocol/operations/moment.pb.h"
#include "common/protocol/operations/noise.pb.h"
#include "common/protocol/operations/pv.pb.h"
#include "common/protocol/operations/query.pb.h"
#include "common/protocol/operations/reduce.pb.h"
#include "common/protocol/operations/regrid.pb.h"
#include "common/protocol/operations/render.pb.h"
#include "common/protocol/operations/slice.pb.h"
#include "common/protocol/operations/smooth.pb.h"
#include "common/protocol/operations/spectrum.pb.h"
#include "common/protocol/operations/stats.pb.h"
#include "common/protocol/operations/trace.pb.h"
#include "common/protocol/operations/upload.pb.h"
#include "common/protocol/operations/xmatch.pb.h"
#include "common/protocol/tables.hpp"

namespace teravox {
namespace {

wire::Quantity quantity(double value, wire::Quantity::Unit unit = wire::Quantity::VOXEL) {
  wire::Quantity made;
  made.set_value(value);
  made.set_unit(unit);
  return made;
}

struct Samples {
  std::string path;
  std::vector<wire::Request> all;

  template <class Request>
  void add(void (*complete)(Request&)) {
    Request request;
    if constexpr (requires { request.cube(); }) request.mutable_cube()->set_path(path);
    complete(request);
    all.emplace_back().set_type(request.GetTypeName());
    all.back().set_body(request.SerializeAsString());
  }
};

void set_camera(wire::CameraSettings& camera) {
  camera.set_azimuth_deg(65);
  camera.set_elevation_deg(20);
  camera.set_width(24);
  camera.set_height(20);
  camera.set_scale(0.8);
  camera.set_z_scale(1.5);
  *camera.mutable_center() = to_position({9, 8, 7});
}

void add_statistics(Samples& samples) {
  samples.add<wire::BrowseRequest>([](auto& request) { request.set_path("."); });
  samples.add<wire::EchoRequest>([](auto& request) { request.set_bytes(9); });
  samples.add<wire::HeaderRequest>(
      [](auto& request) { request.mutable_cube()->set_rest_frequency_hz(1.42e9); });
  samples.add<wire::SpectrumRequest>([](auto& request) {
    wire::CubeRef& cube = *request.mutable_cube();
    for (const double degrees : {0.02, 0.01, 30.0}) cube.add_beam(degrees);
    cube.set_unit("K (Tmb) km/s");
    cube.set_spectral_unit("MHz");
    cube.set_rest_wavelength_m(0.21);
    cube.set_sky_frame("FK4 1900");
    cube.set_mask(cube.path());
  });
  samples.add<wire::ExportRequest>(
      [](auto& request) { request.mutable_cube()->set_mask(request.cube().path()); });
  samples.add<wire::InfoRequest>(
      [](auto& request) { *request.mutable_at() = to_position({1, 2, 3}); });
  samples.add<wire::StatsRequest>([](auto& request) {
    request.set_per_channel(true);
    request.mutable_cube()->set_mask(request.cube().path());
  });
  samples.add<wire::HistogramRequest>([](auto& request) {
    request.set_bins(20);
    for (const double end : {-0.5, 0.25}) request.add_range(end);
  });
  samples.add<wire::MedianRequest>([](auto& request) {
    request.set_mad(true);
    request.add_percentiles(10);
  });
  samples.add<wire::NoiseRequest>([](auto& request) {
    *request.mutable_noise()->mutable_cell() = to_position({7, 8, 9}).coordinates();
  });
  samples.add<wire::ExportRequest>([](auto& request) {
    *request.mutable_cube()->add_box()->mutable_low() = quantity(2);
    *request.mutable_cube()->add_box()->mutable_high() = quantity(9);
    *request.mutable_cube()->add_box()->mutable_low() = quantity(1.4001e9, wire::Quantity::HERTZ);
  });
}

void add_reductions(Samples& samples) {
  samples.add<wire::ReduceRequest>([](auto& request) {
    request.set_statistic(wire::ReduceRequest::PERCENTILES);
    request.add_axes(2);
    for (const double percent : {50.0, 12.5}) request.add_percentiles(percent);
    request.mutable_cube()->set_mask(request.cube().path());
  });
  samples.add<wire::ReduceRequest>([](auto& request) {
    request.set_statistic(wire::ReduceRequest::STD);
    for (const unsigned axis : {1U, 0U}) request.add_axes(axis);
  });
  samples.add<wire::ReduceRequest>([](auto& request) {
    request.set_statistic(wire::ReduceRequest::MOMENT);
    request.add_axes(2);
    request.mutable_moment()->set_order(2);
    for (int channel = 0; channel < 18; ++channel) {
      request.mutable_moment()->add_positions(channel);
      request.mutable_moment()->add_widths(1);
    }
  });
}

void add_pictures(Samples& samples) {
  samples.add<wire::RenderRequest>([](auto& request) { set_camera(*request.mutable_camera()); });
  samples.add<wire::RenderRequest>([](auto& request) {
    set_camera(*request.mutable_camera());
    request.set_mode(wire::RenderRequest::TRANSFER_FUNCTION);
    request.mutable_clip()->set_threshold(0.5);
    request.set_preview(2);
    request.set_encoding(wire::RenderRequest::JPEG);
    request.mutable_display()->add_transfer_function()->set_opacity(0.2);
  });
  samples.add<wire::SpectrumRequest>([](auto& request) {
    *request.mutable_circle()->mutable_center() = to_position({9, 8, 0}, 2);
    *request.mutable_circle()->mutable_radius() = quantity(0.004, wire::Quantity::DEGREE);
    request.set_spectral_type("VOPT");
  });
  samples.add<wire::SpectrumRequest>([](auto& request) {
    set_camera(*request.mutable_pick()->mutable_camera());
    request.mutable_pick()->set_px(11);
    request.mutable_pick()->set_py(9);
  });
  samples.add<wire::SliceRequest>([](auto& request) {
    *request.mutable_index() = quantity(3);
    for (const int size : {1, 2, 3}) request.add_bin(size);
  });
  samples.add<wire::PvRequest>([](auto& request) {
    *request.mutable_start() = to_position({1, 2, 0}, 2);
    *request.mutable_end() = to_position({15, 12, 0}, 2);
    *request.mutable_width() = quantity(2);
    request.set_samples(9);
  });
  samples.add<wire::MomentRequest>([](auto& request) {
    request.set_order(wire::MomentRequest::DISPERSION);
    request.set_above(0.1);
  });
  samples.add<wire::MomentRequest>(
      [](auto& request) { request.set_order(wire::MomentRequest::PEAK_AT); });
  samples.add<wire::MomentRequest>([](auto& request) {
    request.set_order(wire::MomentRequest::MEAN);
    request.mutable_errors()->set_wanted(true);
    request.mutable_errors()->set_sigma(0.5);
  });
  samples.add<wire::SpectrumRequest>([](auto& request) {
    *request.mutable_circle()->mutable_center() = to_position({9, 8, 0}, 2);
    *request.mutable_circle()->mutable_radius() = quantity(4);
    request.mutable_errors()->set_wanted(true);
  });
}

void add_processing(Samples& samples) {
  samples.add<wire::ConvertRequest>([](auto& request) {
    request.set_unit("K");
    request.set_send_cube(true);
  });
  samples.add<wire::SmoothRequest>([](auto& request) {
    for (const double degrees : {0.03, 0.02, 40.0}) request.mutable_to_beam()->add_beam(degrees);
    request.set_send_cube(true);
  });
  samples.add<wire::CalcRequest>([](auto& request) {
    request.set_name("a");
    request.add_others()->set_name("b");
    *request.mutable_others(0)->mutable_cube() = request.cube();
    request.set_expression("where(a > x / 20, sqrt(b), nan)");
    request.set_send_cube(true);
  });
  samples.add<wire::CalcRequest>([](auto& request) {
    request.set_name("a");
    wire::CalcRequest::Input& plane = *request.add_others();
    plane.set_name("b");
    plane.set_by_position(true);
    *plane.mutable_cube() = request.cube();
    for (const int first : {0, 0, 17})
      *plane.mutable_cube()->add_box()->mutable_low() = quantity(first);
    request.set_expression("a - b");
    request.set_on_demand(true);
    request.set_send_cube(true);
  });
  samples.add<wire::ContsubRequest>([](auto& request) {
    request.set_order(2);
    *request.mutable_exclude()->add_ranges()->mutable_low() = quantity(12);
    request.set_send_cube(true);
  });
  samples.add<wire::RegridRequest>([](auto& request) {
    for (const int size : {2, 1, 3}) request.add_bin(size);
    request.set_send_cube(true);
  });
  samples.add<wire::RegridRequest>([](auto& request) {
    *request.mutable_channel_width() = quantity(3e4, wire::Quantity::METRE_PER_SECOND);
    request.set_send_cube(true);
  });
  samples.add<wire::RegridRequest>([](auto& request) {
    *request.mutable_like() = request.cube();
    request.set_send_cube(true);
  });
  samples.add<wire::FitRequest>([](auto& request) {
    request.set_sigma(0.2);
    request.set_min_snr(4.9);
  });
  samples.add<wire::SmoothRequest>([](auto& request) {
    *request.mutable_fwhm_xy() = quantity(2);
    *request.mutable_width_z() = quantity(3);
    request.set_send_cube(true);
  });
}

void add_searches(Samples& samples) {
  samples.add<wire::QueryRequest>([](auto& request) {
    request.set_min(0.9);
    request.set_limit(5);
  });
  samples.add<wire::QueryRequest>([](auto& request) {
    request.set_max(0);
    for (const int bound : {1, 18, 2, 9, 3, 17}) request.add_boxes(bound);
  });
  samples.add<wire::IsosurfaceRequest>([](auto& request) {
    request.set_level(0.98);
    request.set_work(wire::IsosurfaceRequest::SEND_MESH);
    request.set_most_triangles(4000);
  });
  samples.add<wire::TraceRequest>([](auto& request) {
    *request.mutable_along_y() = *request.mutable_along_z() = request.cube();
    for (const double place : {3.5, 4.5, 8.25, 9.0, 9.0, 9.0}) request.add_seeds(place);
    request.set_duration(-6);
    request.set_dt(0.5);
    request.set_send_points(true);
  });
  samples.add<wire::FindRequest>([](auto& request) {
    request.set_threshold(2);
    *request.add_fwhms() = quantity(2);
    *request.add_boxcars() = quantity(3);
    for (const int size : {2, 2, 3}) request.add_least_size(size);
    request.set_send_mask(true);
  });
  samples.add<wire::FindRequest>([](auto& request) {
    request.set_automatic(true);
    request.set_all_columns(true);
    request.set_threshold(2.5);
    request.set_least_reliability(0);
    for (const int radius : {2, 1, 3}) request.add_merge(radius);
    *request.add_exclude()->mutable_high() = quantity(1);
  });
  samples.add<wire::MaskRequest>([](auto& request) {
    request.set_high(3);
    request.set_low(1.5);
    request.set_sigma(0.3);
    request.set_send_cube(true);
  });
  samples.add<wire::CrossMatchRequest>([](auto& request) {
    *request.mutable_a()->mutable_table() =
        to_wire(Table{{"ra", "deg", {0, 359.9, 20}}, {"dec", "deg", {1, 1, 89.9}}});
    *request.mutable_b() = request.a();
    request.set_radius_deg(0.2);
    request.set_send_pairs(true);
    request.set_binary_cells(true);
  });
}

}  // namespace

void write_sample_cube(const std::string& folder) {
  HeaderCards cards;
  const std::array<std::tuple<const char*, double, double>, 3> axes{
      {{"RA---SIN", 30, -0.001}, {"DEC--SIN", 10, 0.001}, {"FREQ", 1.4e9, 5e4}}};
  for (const int axis : memory_order) {
    cards.set_text(axis_key("CTYPE", axis), std::get<0>(axes.at(axis)));
    cards.set_number(axis_key("CRVAL", axis), std::get<1>(axes.at(axis)));
    cards.set_number(axis_key("CDELT", axis), std::get<2>(axes.at(axis)));
  }
  for (const char* key : {"BMAJ", "BMIN"}) cards.set_number(key, 0.003);
  cards.set_number("RESTFRQ", 1.42e9);
  cards.set_text("BUNIT", "Jy/beam");
  std::vector<float> values(std::size_t{19} * 17 * 18);
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] =
        index % 41 == 0 ? blank : static_cast<float>(scrambled(index) % 2001) / 1000 - 1;
  OutputFile file(folder + "/c.fits", true);
  FitsWriter fits(file);
  fits.begin_image({19, 17, 18}, cards);
  fits.write(values);
  fits.commit();
}

std::vector<wire::Request> sample_requests(const std::string& cube) {
  Samples samples{cube, {}};
  add_statistics(samples);
  add_searches(samples);
  add_pictures(samples);
  add_processing(samples);
  add_reductions(samples);
  return samples.all;
}

std::vector<wire::Request> sample_uploads() {
  Samples samples;
  samples.add<wire::UploadRequest>([](auto& request) {
    for (const int length : {3, 4, 5}) request.add_shape(length);
    HeaderCards cards;
    cards.set_text("CTYPE1", "FREQ");
    cards.set_number("CDELT1", 5e4);
    request.set_cards(cards.bytes().substr(0, 2 * fits_card_bytes));
    for (const double degrees : {0.02, 0.01, 30.0}) request.add_beams(degrees);
    request.set_keep_as("~up");
  });
  samples.add<wire::CrossMatchRequest>([](auto& request) {
    request.mutable_a()->set_uploaded_bytes(std::ssize(sample_part()));
    *request.mutable_b() = request.a();
    request.set_radius_deg(0.2);
  });
  return samples.all;
}

std::string sample_part() {
  std::string text = "ra,dec\n0.0,1.0\n359.9,1.0\n20.0,89.9\n";
  text.resize(80, '\n');
  return text;
}

}  // namespace teravox
