#include "viewer/gui/service/feed.hpp"

#include <cstring>

#include "common/protocol/image.pb.h"

namespace teravox::gui {

void add_part(std::vector<Image>& images, const std::string& bytes) {
  wire::ImagePart part;
  if (!part.ParseFromString(bytes) || (images.empty() && !part.has_start()))
    throw Error("the service sent a damaged image");
  if (part.has_start())
    images.push_back({{part.start().shape().begin(), part.start().shape().end()},
                      HeaderCards(part.start().cards()),
                      {}});
  if (!part.has_values()) return;
  std::vector<float>& values = images.back().values;
  const std::size_t count = part.values().size() / sizeof(float);
  values.resize(values.size() + count);
  std::memcpy(values.data() + values.size() - count, part.values().data(), count * sizeof(float));
}

}  // namespace teravox::gui
