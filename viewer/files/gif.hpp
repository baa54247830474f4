// Encodes a GIF that loops for ever, with giflib.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct GifFileType;

namespace teravox {

class GifEncoder {
 public:
  GifEncoder(int width, int height);
  GifEncoder(const GifEncoder&) = delete;
  GifEncoder& operator=(const GifEncoder&) = delete;

  /// Each of these returns the file's next bytes. `rgb` has three bytes a pixel, bottom row first.
  std::string frame(std::string_view rgb, int hundredths_of_a_second);
  std::string ending();

 private:
  void check(int status) const;

  std::string bytes_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_;
};

}  // namespace teravox
