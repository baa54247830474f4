#include "server/image_stream.hpp"

#include <algorithm>

#include "common/protocol/image.pb.h"
#include "common/steps/voxels.hpp"

namespace teravox {

RawVector<float> read_box(Job& job, const CubeBox& input) {
  RawVector<float> values;
  for (BoxValues& part : job.run(ReadBoxStep{input})) {
    if (part.box == input.box) return std::move(part.values);
    values.resize(static_cast<std::size_t>(input.box.volume()));
    const Index width = part.box.shape().x;
    for (Index offset = 0; offset < part.box.volume(); offset += width) {
      std::copy_n(&part.values[offset], width,
                  &values[input.box.offset_of(part.box.voxel_at(offset))]);
    }
  }
  return values;
}

ImageStream::ImageStream(Job& job, const ImageHeader& header)
    : job_(job), extensions_(header.extensions) {
  wire::ImagePart part;
  for (const Index length : header.shape) {
    part.mutable_start()->add_shape(length);
    unwritten_ *= length;
  }
  part.mutable_start()->set_cards(header.cards.bytes());
  job_.caller().send_part(part.SerializeAsString());
}

void ImageStream::write(std::span<const float> values) {
  wire::ImagePart part;
  for (Index first = 0; first < std::ssize(values); first += batch_values) {
    const auto some = values.subspan(first, lesser(batch_values, std::ssize(values) - first));
    part.set_values(reinterpret_cast<const char*>(some.data()), some.size_bytes());
    job_.caller().send_part(part.SerializeAsString());
  }
  unwritten_ -= std::ssize(values);
  if (unwritten_ > 0 || extensions_.empty()) return;
  part.set_extensions(std::exchange(extensions_, {}));
  job_.caller().send_part(part.SerializeAsString());
}

void stream_voxels(Job& job, const CubeBox& input, const ImageHeader& header,
                   const Stencil* stencil) {
  ImageStream stream(job, header);
  const std::vector<Box> pieces = cut_into_pieces(input.box, ImageStream::batch_values);
  for (Index index = 0; index < std::ssize(pieces); ++index) {
    job.begin("sending", index, std::ssize(pieces));
    RawVector<float> values = read_box(job, {input.cube, pieces[index]});
    if (stencil != nullptr) stencil->blank_outside(pieces[index], values);
    stream.write(values);
  }
}

}  // namespace teravox
