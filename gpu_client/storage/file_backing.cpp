
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "gpu_client/storage/backing.hpp"

namespace teravox {

Index& bytes_read_by_this_thread() {
  thread_local Index bytes = 0;
  return bytes;
}

FileBacking::FileBacking(const CubeOrigin& origin, const CubeIdentity& identity, ThreadPool& pool)
    : name_(printable(origin.name)), reader_(reopen_cube(origin, identity)), pool_(pool) {}

void FileBacking::read(const Box& box, float* first, Voxel strides) {
  reader_->read(box, first, strides, pool_);
  // A writer sets the file's times before it changes a byte, so this check comes last.
  if (reader_->has_changed()) throw changed_while_read(name_);
  bytes_read_by_this_thread() += box.volume() * reader_->voxel_bytes();
}

void FileBacking::write(const Box& /*box*/, std::span<const float> /*values*/) {
  throw Error("internal error: a step writes to " + name_);
}

}  // namespace teravox
