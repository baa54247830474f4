// Writes this client's share of a cube into a file that all the clients write at once.

#include <endian.h>
#include <fcntl.h>

#include "common/base/error.hpp"
#include "common/host/descriptor.hpp"
#include "common/host/identity.hpp"
#include "common/steps/voxels.hpp"
#include "gpu_client/runtime/local_step.hpp"
#include "kernels/api/voxels.hpp"

namespace teravox {
namespace {

[[noreturn]] void fail(const WriteFileStep& step) {
  throw Error(step.path + ": a client on " + host_name() + " cannot write the file: " +
              errno_text() + "; every node must see the output root, with room in it");
}

void write_at(const WriteFileStep& step, const Descriptor& file, const float* values, Index count,
              Voxel first) {
  const char* bytes = reinterpret_cast<const char*>(values);
  Index place = step.first_byte + step.input.box.offset_of(first) * Index{sizeof(float)};
  for (Index left = count * Index{sizeof(float)}; left > 0;) {
    const ssize_t written = ::pwrite(file.number(), bytes, static_cast<std::size_t>(left), place);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail(step);
    bytes += written;
    place += written;
    left -= written;
  }
}

Nothing write_file(const StepContext& context, const WriteFileStep& step) {
  const auto cube = context.cube(step.input.cube);
  const Box share = cube->share_of(step.input.box);
  if (share.empty()) return {};
  const Descriptor file(::open(step.path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW));
  if (!file.is_open()) fail(step);
  const Voxel whole = step.input.box.shape();
  context.for_each(cut_into_pieces(share, Device::max_fill_voxels), [&](const Box& piece) {
    RawVector<float> values = kernel::read_box(context.device, cube->view(), piece);
    for (float& value : values) value = same_bits<float>(htobe32(same_bits<std::uint32_t>(value)));
    Index run = piece.shape().x;
    if (run == whole.x) run = piece.shape().y == whole.y ? piece.volume() : piece.strides().z;
    for (Index offset = 0; offset < piece.volume(); offset += run)
      write_at(step, file, &values[offset], run, piece.voxel_at(offset));
  });
  // Network file systems report a full disk only when the data is flushed.
  if (::fsync(file.number()) != 0) fail(step);
  return {};
}

const StepRegistration write_file_step(write_file);

}  // namespace
}  // namespace teravox
