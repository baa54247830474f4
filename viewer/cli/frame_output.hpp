// Writes the frames of render: as pictures, values, labelled figures or a movie.
#pragma once

#include "viewer/cli/figure_output.hpp"
#include "viewer/files/movie_file.hpp"

namespace teravox {

class FrameOutput {
 public:
  void declare(Options& options, OutputOptions& output);
  [[nodiscard]] int count() const {
    return steps_ ? static_cast<int>(steps_->size()) : std::max(1, orbit_);
  }
  /// If this is set, there is a frame for each of these steps of a series. begin() settles its end.
  [[nodiscard]] const std::optional<Range>& steps() const { return steps_; }

  /// Refuses what cannot be written before any frame is rendered. If the frames are to have labels,
  /// it may shrink the request's frame to leave room for them.
  void begin(const OutputOptions& output, wire::RenderRequest& request, ServiceLink& service,
             Report& report);
  /// The frame's pixels must be decoded.
  void write(int number, const wire::RenderRequest& request, const wire::RenderReply& frame,
             const Invocation& invocation);
  void finish();

 private:
  [[nodiscard]] bool is_movie() const {
    return output_.format == Format::gif || output_.format == Format::mp4;
  }
  [[nodiscard]] bool has_many() const { return orbit_ > 0 || steps_; }
  void check() const;
  void settle_steps(const wire::CubeRef& cube, ServiceLink& service, Report& report);
  [[nodiscard]] std::unique_ptr<OutputFile> open_frame(int number) const;
  void leave_room_for_labels(wire::CameraSettings& camera);

  int orbit_ = 0;
  std::optional<Range> steps_;
  int frames_per_second_ = 0;
  bool has_labels_ = false;
  std::array<Index, 2> size_{};  ///< This is that of what is written, in pixels.
  OutputOptions output_;
  FigureOutput figure_;
  std::optional<MovieFile> movie_;
};

}  // namespace teravox
