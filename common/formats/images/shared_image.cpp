#include "common/formats/images/shared_image.hpp"

#include <endian.h>
#include <fcntl.h>

#include "common/base/error.hpp"
#include "common/formats/fits_layout.hpp"
#include "common/formats/images/fits_writer.hpp"
#include "common/host/identity.hpp"

namespace teravox {

SharedImage SharedImage::lay_out(OutputFile& file, const ImageHeader& header, const Box& box) {
  const std::string start = image_header(header.shape, header.cards, false).bytes();
  const Index bytes = padded_to_blocks(box.volume() * Index{sizeof(float)});
  file.require_room(static_cast<double>(bytes));
  file.write(start);
  file.skip(bytes);
  file.write(header.extensions);
  return {file.share(), std::ssize(start), box};
}

SharedImageWriter::SharedImageWriter(SharedImage image)
    : image_(std::move(image)),
      file_(::open(image_.path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW)) {
  if (!file_.is_open()) fail();
}

void SharedImageWriter::write(const Box& piece, RawVector<float> values) {
  for (float& value : values) value = same_bits<float>(htobe32(same_bits<std::uint32_t>(value)));
  const Voxel whole = image_.box.shape();
  Index span = piece.shape().x;
  if (span == whole.x) span = piece.shape().y == whole.y ? piece.volume() : piece.strides().z;
  for (Index offset = 0; offset < piece.volume(); offset += span)
    write_span(&values[offset], span, piece.voxel_at(offset));
}

void SharedImageWriter::finish() {
  if (::fsync(file_.number()) != 0) fail();
}

void SharedImageWriter::write_span(const float* values, Index count, Voxel first) {
  const char* bytes = reinterpret_cast<const char*>(values);
  Index place = image_.first_byte + image_.box.offset_of(first) * Index{sizeof(float)};
  for (Index left = count * Index{sizeof(float)}; left > 0;) {
    const ssize_t written = ::pwrite(file_.number(), bytes, static_cast<std::size_t>(left), place);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail();
    bytes += written;
    place += written;
    left -= written;
  }
}

void SharedImageWriter::fail() const {
  throw Error(image_.path + ": a client on " + host_name() + " cannot write the file: " +
              errno_text() + "; every node must see the output root, with room in it");
}

}  // namespace teravox
