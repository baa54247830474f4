#include "viewer/cli/frame_output.hpp"

#include <climits>
#include <cmath>

#include "common/base/text.hpp"
#include "common/formats/images/png_writer.hpp"
#include "common/geometry/camera.hpp"
#include "common/protocol/operations/info.pb.h"
#include "viewer/cli/frame_names.hpp"
#include "viewer/drawing/page.hpp"
#include "viewer/files/image_file.hpp"

namespace teravox {
namespace {

constexpr int usual_frames_per_second = 20;
constexpr double usual_rendering_mm = 120;

constexpr Index to_the_last_step = INT_MAX;

Range read_steps(const std::string& text) {
  const std::vector<std::string_view> ends = split(text, ':');
  if (ends.size() != 2) throw usage_error("'" + text + "' is not a range of steps such as 0:10");
  const auto step = [](std::string_view end, Index usual) {
    return end.empty() ? usual : read_integer(std::string(end), 0, to_the_last_step - 1);
  };
  const Range steps{step(ends[0], 0), step(ends[1], to_the_last_step)};
  if (steps.empty()) throw usage_error("'" + text + "' has no steps, since its end is left out");
  return steps;
}

}  // namespace

void FrameOutput::declare(Options& options, OutputOptions& output) {
  options.value(
      "--orbit", "N",
      "N frames around y, for a movie or for -o f%03d.png; without -o they are only timed",
      [this](const std::string& text) {
        orbit_ = static_cast<int>(read_integer(text, 1, 1'000'000));
      });
  options.value(
      "--times", "A:B",
      "A frame for each step of a series from A, leaving out B, all with one look. Either "
      "may be left out",
      [this](const std::string& text) { steps_ = read_steps(text); });
  options.value("--fps", "N", "The frames a second of a movie (default 20)",
                [this](const std::string& text) {
                  frames_per_second_ = static_cast<int>(read_integer(text, 1, 50));
                });
  options.flag("--labels", has_labels_, "Make a figure on white, with axes and a colour bar");
  output.declare(options,
                 {Format::png, Format::fits, Format::pdf, Format::svg, Format::gif, Format::mp4},
                 "A .png picture, a .pdf or .svg figure, a .gif or .mp4 movie, or for mip a .fits "
                 "of the values");
  figure_.declare(options, FigureOutput::Kind::rendering);
}

void FrameOutput::check() const {
  if (orbit_ > 0 && steps_) throw usage_error("--orbit does not go with --times");
  if (output_.path.empty() && (!has_many() || has_labels_))
    throw usage_error("-o is needed, to name the picture; or use --orbit to time frames only");
  if (is_movie() && !has_many())
    throw usage_error("a movie needs --orbit, as in --orbit 90, or --times");
  if (!is_movie() && frames_per_second_ > 0)
    throw usage_error("--fps is for a movie; give -o a name that ends with .gif or .mp4");
  if (count() > 1 && !output_.path.empty() && !is_movie() && !frame_name(output_.path, 0))
    throw usage_error(
        "-o needs a place for the frame's number, as in f%03d.png, or a .gif or .mp4 for a movie");
  if (has_labels_ && output_.format == Format::fits)
    throw usage_error("--labels needs a picture, and FITS holds only values");
  if (!has_labels_) figure_.refuse_options("add --labels");
}

void FrameOutput::begin(const OutputOptions& output, wire::RenderRequest& request,
                        ServiceLink& service, Report& report) {
  output_ = output;
  has_labels_ = has_labels_ || output.format == Format::pdf || output.format == Format::svg;
  check();
  if (steps_) settle_steps(request.cube(), service, report);
  const wire::CameraSettings& camera = request.camera();
  size_ = {camera.has_width() ? camera.width() : Camera{}.width,
           camera.has_height() ? camera.height() : Camera{}.height};
  if (has_labels_ &&
      (std::ranges::min(size_) < 100 || std::ranges::max(size_) > page::longest_side_pixels))
    throw field_error("size", " must be 100 to 8192 pixels a side with labels", Fault::usage);
  if (is_movie()) {
    movie_.emplace(output.open(),
                   output.format == Format::gif ? MovieFile::Kind::gif : MovieFile::Kind::mp4,
                   static_cast<int>(size_[0]), static_cast<int>(size_[1]),
                   frames_per_second_ > 0 ? frames_per_second_ : usual_frames_per_second);
  } else if (!output.path.empty()) {
    // Trying every name first means that a file in the way stops the orbit before it starts.
    for (int number = 0; number < count(); ++number) static_cast<void>(open_frame(number));
  }
  if (!has_labels_) return;
  figure_.start(output.format);
  figure_.prefer_width(usual_rendering_mm);
  figure_.read_header(service, request.cube(), report);
  // A view that the user has framed fills the figure.
  if (!camera.has_scale() && !camera.has_center()) leave_room_for_labels(*request.mutable_camera());
}

void FrameOutput::settle_steps(const wire::CubeRef& cube, ServiceLink& service, Report& report) {
  if (cube.time() != 0) throw usage_error("--time does not go with --times");
  wire::InfoRequest request;
  *request.mutable_cube() = cube;
  const Index all = greater(1, service.call<wire::InfoReply>(request, report).times_size());
  if (steps_->end == to_the_last_step) steps_->end = all;
  if (steps_->empty() || steps_->end > all)
    throw field_error("times", ": the cube has the steps 0:" + std::to_string(all));
}

void FrameOutput::leave_room_for_labels(wire::CameraSettings& camera) {
  const page::Margins margins;
  const double pixels_per_unit =
      static_cast<double>(size_[0]) / page::rendering_width(figure_.order.width_mm(), size_[0]);
  const auto less = [&](Index side, double units) {
    return greater<Index>(side / 3, side - std::llround(units * pixels_per_unit));
  };
  camera.set_width(less(size_[0], margins.left + margins.right));
  camera.set_height(less(size_[1], margins.top + margins.bottom));
}

void FrameOutput::write(int number, const wire::RenderRequest& request,
                        const wire::RenderReply& frame, const Invocation& invocation) {
  if (output_.path.empty()) return;
  std::string labelled;
  if (has_labels_) {
    wire::FigureOrder::Frame& order = *figure_.order.mutable_frame();
    *order.mutable_request() = request;
    *order.mutable_reply() = frame;
    order.set_width(size_[0]);
    order.set_height(size_[1]);
    labelled = figure_.draw(invocation.report);
    invocation.report.set("size", Json::list(size_));
  }
  if (movie_) return movie_->add(has_labels_ ? labelled : frame.pixels());
  const std::unique_ptr<OutputFile> file = open_frame(number);
  const Index width = frame.camera().width();
  const Index height = frame.camera().height();
  if (output_.format != Format::fits) {
    file->write(has_labels_ ? labelled
                            : encode_png(frame.pixels(), static_cast<int>(width),
                                         static_cast<int>(height)));
    return file->commit();
  }
  FitsWriter fits(*file);
  fits.begin_image({width, height},
                   with_history(HeaderCards(frame.fits_cards()), invocation.command_line));
  fits.write_native(frame.pixels());
  fits.commit();
}

void FrameOutput::finish() {
  if (movie_) movie_->commit();
}

std::unique_ptr<OutputFile> FrameOutput::open_frame(int number) const {
  const int first = steps_ ? static_cast<int>(steps_->begin) : 0;
  const std::string path =
      has_many() ? frame_name(output_.path, first + number).value_or(output_.path) : output_.path;
  return std::make_unique<OutputFile>(path, output_.overwrite);
}

}  // namespace teravox
