// PNG encoding.
#pragma once

#include <string>
#include <string_view>

namespace teravox {

/// `rgb` has three bytes a pixel, bottom row first.
std::string encode_png(std::string_view rgb, int width, int height);

}  // namespace teravox
