// Writes the frames of render: as pictures, values, labelled figures or a movie.
#pragma once

#include "viewer/cli/figure_output.hpp"
#include "viewer/files/movie_file.hpp"

namespace teravox {

class FrameOutput {
 public:
  void declare(Options& options, OutputOptions& output);
  [[nodiscard]] int count() const { return std::max(1, orbit_); }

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
  void check() const;
  [[nodiscard]] std::unique_ptr<OutputFile> open_frame(int number) const;
  void leave_room_for_labels(wire::CameraSettings& camera);

  int orbit_ = 0;
  int frames_per_second_ = 0;
  bool has_labels_ = false;
  std::array<Index, 2> size_{};  ///< This is that of what is written, in pixels.
  OutputOptions output_;
  FigureOutput figure_;
  std::optional<MovieFile> movie_;
};

}  // namespace teravox
