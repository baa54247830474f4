#include "viewer/files/movie_file.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/host/nameless_file.hpp"

namespace teravox {

MovieFile::MovieFile(std::unique_ptr<OutputFile> file, Kind kind, int width, int height,
                     int frames_per_second)
    : file_(std::move(file)), frames_per_second_(frames_per_second) {
  if (kind == Kind::gif) {
    gif_.emplace(width, height);
    return;
  }
  encoded_ = nameless_file();
  if (!encoded_.is_open())
    throw Error("cannot make an MP4: the temporary folder cannot be written: " + errno_text());
  // Players expect H.264 with half as many colour samples as pixels, which needs even sides.
  const std::string line = fmt::format(
      "ffmpeg -loglevel error -y -f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {} "
      "-i pipe:0 -vf vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -c:v h264 "
      "-crf 16 -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "
      "-movflags +faststart -f mp4 file:/proc/self/fd/1",
      width, height, frames_per_second);
  const std::vector<std::string_view> words = split(line, ' ');
  ffmpeg_.emplace(std::vector<std::string>(words.begin(), words.end()), "cannot make an MP4",
                  "install it, or write a .gif", &encoded_);
}

void MovieFile::add(std::string_view rgb) {
  if (ffmpeg_) return ffmpeg_->send(rgb);
  // A GIF counts in hundredths of a second, so the delays differ to keep the rate.
  const int start = 100 * frames_ / frames_per_second_;
  ++frames_;
  file_->write(gif_->frame(rgb, 100 * frames_ / frames_per_second_ - start));
}

void MovieFile::commit() {
  if (!ffmpeg_) {
    file_->write(gif_->ending());
    return file_->commit();
  }
  ffmpeg_->finish();
  std::string block(std::size_t{1} << 20, '\0');
  off_t copied = 0;
  while (const ssize_t count = ::pread(encoded_.number(), block.data(), block.size(), copied)) {
    if (count < 0) throw Error("cannot make an MP4: " + errno_text());
    file_->write({block.data(), static_cast<std::size_t>(count)});
    copied += count;
  }
  if (copied == 0) throw Error("cannot make an MP4: ffmpeg wrote nothing");
  file_->commit();
}

}  // namespace teravox
