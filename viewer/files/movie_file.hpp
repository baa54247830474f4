// Writes frames as a GIF, or as an MP4 through the program ffmpeg.
#pragma once

#include <memory>
#include <optional>

#include "common/host/output_file.hpp"
#include "viewer/connection/piped_program.hpp"
#include "viewer/files/gif.hpp"

namespace teravox {

class MovieFile {
 public:
  enum class Kind : std::uint8_t { gif, mp4 };

  /// Throws at once if the movie cannot be made, as an MP4 cannot without ffmpeg.
  MovieFile(std::unique_ptr<OutputFile> file, Kind kind, int width, int height,
            int frames_per_second);

  /// `rgb` has three bytes a pixel, bottom row first.
  void add(std::string_view rgb);
  void commit();

 private:
  std::unique_ptr<OutputFile> file_;
  int frames_per_second_;
  int frames_ = 0;
  std::optional<GifEncoder> gif_;
  Descriptor encoded_;  ///< ffmpeg must seek, so it writes to this nameless file first.
  std::optional<PipedProgram> ffmpeg_;
};

}  // namespace teravox
