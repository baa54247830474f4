#include "viewer/files/gif.hpp"

#include <gif_lib.h>

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"
#include "viewer/files/palette.hpp"

namespace teravox {
namespace {

constexpr int longest_gif_side = 65535;
constexpr int bits_of_an_entry = 8;

int append_gif_bytes(GifFileType* gif, const GifByteType* bytes, int count) {
  static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
  return count;
}

}  // namespace

GifEncoder::GifEncoder(int width, int height)
    : gif_(EGifOpen(&bytes_, append_gif_bytes, nullptr),
           [](GifFileType* gif) { EGifCloseFile(gif, nullptr); }) {
  if (!gif_) throw std::bad_alloc();
  if (std::max(width, height) > longest_gif_side)
    throw field_error("size", ": a GIF may have 65,535 pixels a side at the most");
  EGifSetGifVersion(gif_.get(), true);
  check(EGifPutScreenDesc(gif_.get(), width, height, bits_of_an_entry, 0, nullptr));
  // This extension, with a count of 0, asks for an endless loop.
  check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
  for (const std::string_view block : {std::string_view("NETSCAPE2.0"), {"\1\0\0", 3}})
    check(EGifPutExtensionBlock(gif_.get(), static_cast<int>(block.size()), block.data()));
  check(EGifPutExtensionTrailer(gif_.get()));
}

std::string GifEncoder::frame(std::string_view rgb, int hundredths_of_a_second) {
  const GraphicsControlBlock timing{DISPOSE_DO_NOT, false, hundredths_of_a_second,
                                    NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> packed{};
  const auto length = static_cast<int>(EGifGCBToExtension(&timing, packed.data()));
  check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, length, packed.data()));

  PalettePicture picture = with_palette(rgb, gif_->SWidth, gif_->SHeight);
  std::array<GifColorType, palette_size> colours{};
  std::ranges::transform(picture.palette, colours.begin(), [](const auto& colour) {
    return GifColorType{colour[0], colour[1], colour[2]};
  });
  const ColorMapObject map{palette_size, bits_of_an_entry, false, colours.data()};
  check(EGifPutImageDesc(gif_.get(), 0, 0, gif_->SWidth, gif_->SHeight, false, &map));
  for (std::size_t first = 0; first < picture.entries.size(); first += gif_->SWidth)
    check(EGifPutLine(gif_.get(), &picture.entries[first], gif_->SWidth));
  return std::exchange(bytes_, {});
}

std::string GifEncoder::ending() {
  gif_.reset();
  return std::exchange(bytes_, {});
}

void GifEncoder::check(int status) const {
  if (status == GIF_OK) return;
  const char* const cause = GifErrorString(gif_->Error);
  throw Error(std::string("cannot make a GIF: ") + (cause != nullptr ? cause : "giflib failed"));
}

}  // namespace teravox
