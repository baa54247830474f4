#include "viewer/files/image_file.hpp"

#include <utility>

#include "common/base/error.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/image.pb.h"

namespace teravox {

HeaderCards with_history(HeaderCards cards, const std::string& command_line) {
  cards.set_text("ORIGIN", software_version());
  cards.add_history(command_line);
  return cards;
}

void ImageFile::take(const std::string& bytes) {
  wire::ImagePart part;
  if (!part.ParseFromString(bytes))
    throw Error("the service sent a damaged image", Fault::unreachable);
  if (part.has_start()) {
    const std::vector<Index> shape(part.start().shape().begin(), part.start().shape().end());
    HeaderCards cards(part.start().cards());
    if (!std::exchange(has_started_, true)) {
      shape_ = shape;
      cards = cards_ = with_history(cards, command_line_);
    }
    writer_.begin_image(shape, cards);
  }
  if (part.has_values()) writer_.write_native(part.values());
  if (part.has_extensions()) writer_.append_extensions(part.extensions());
}

}  // namespace teravox
