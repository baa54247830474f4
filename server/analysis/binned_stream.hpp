// Sends an image that is worked out row by row as the means of blocks of its pixels.
#pragma once

#include <array>
#include <utility>

#include "common/astro/wcs_cards.hpp"
#include "common/statistics/sums.hpp"
#include "server/image_stream.hpp"

namespace teravox {

class BinnedStream {
 public:
  /// `bin` counts the pixels of a block along the image's two axes. The last blocks may be partial.
  BinnedStream(Job& job, const ImageHeader& header, std::array<Index, 2> bin)
      : width_(header.shape.at(0)),
        height_(header.shape.at(1)),
        bin_(bin),
        stream_(job, binned_header(header, bin)) {
    if (bin[0] * bin[1] > 1) sums_.resize(static_cast<std::size_t>(ceil_div(width_, bin[0])));
  }

  /// Takes the next pixels of the whole image. Blanks count in no mean.
  void write(std::span<const float> values) {
    if (sums_.empty()) return stream_.write(values);
    std::vector<float> means;
    while (!values.empty()) {
      const Index x = taken_ % width_;
      const Index count = lesser(lesser(bin_[0] - x % bin_[0], width_ - x), std::ssize(values));
      Sum& sum = sums_[x / bin_[0]];
      for (const float value : values.first(count)) {
        if (!is_blank(value)) sum.merge({value, 1});
      }
      values = values.subspan(count);
      taken_ += count;
      if (taken_ % (width_ * bin_[1]) != 0 && taken_ < width_ * height_) continue;
      for (Sum& block : sums_) means.push_back(static_cast<float>(std::exchange(block, {}).mean()));
    }
    if (!means.empty()) stream_.write(means);
  }

 private:
  static ImageHeader binned_header(ImageHeader header, std::array<Index, 2> bin) {
    for (const int axis : {x_axis, y_axis}) {
      if (bin.at(axis) == 1) continue;
      const auto step = static_cast<double>(bin.at(axis));
      resample_axis(header.cards, axis, (step - 1) / 2, step);
      header.shape.at(axis) = ceil_div(header.shape.at(axis), bin.at(axis));
    }
    return header;
  }

  Index width_;
  Index height_;
  std::array<Index, 2> bin_;
  ImageStream stream_;
  std::vector<Sum> sums_;  ///< These are the blocks of the current row of blocks.
  Index taken_ = 0;
};

/// Returns the least bin that makes a side no longer than `longest`, or 1 if that is not positive.
inline Index bin_within(Index side, Index longest) {
  return longest > 0 && side > longest ? ceil_div(side, longest) : 1;
}

}  // namespace teravox
