#include "common/formats/images/png_writer.hpp"

#include <png.h>

#include "common/base/error.hpp"

namespace teravox {

std::string encode_png(std::string_view rgb, int width, int height) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(width);
  image.height = static_cast<png_uint_32>(height);
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  const int bottom_up_stride = -3 * width;
  if (png_image_write_to_memory(&image, png.data(), &size, 0, rgb.data(), bottom_up_stride,
                                nullptr) == 0) {
    throw Error(std::string("cannot encode the PNG: ") + image.message);
  }
  png.resize(size);
  return png;
}

}  // namespace teravox
