
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "gpu_client/storage/backing.hpp"

namespace teravox {

Index& bytes_read_by_this_thread() {
  thread_local Index bytes = 0;
  return bytes;
}

FileBacking::FileBacking(const CubeOrigin& origin, const CubeIdentity& identity, ThreadPool& pool)
    : name_(printable(origin.name)), reader_(reopen_cube(origin, identity)), pool_(pool) {
  // Inode numbers need not agree between the nodes of a network file system.
  const FileIdentity now = reader_->identity().file;
  if (now.bytes != identity.file.bytes || now.modified_ns != identity.file.modified_ns)
    report_change();
}

void FileBacking::read(const Box& box, float* first, Voxel strides) {
  reader_->read(box, first, strides, pool_);
  // A writer sets the file's times before it changes a byte, so this check comes last.
  if (reader_->has_changed()) report_change();
  bytes_read_by_this_thread() += box.volume() * reader_->voxel_bytes();
}

void FileBacking::write(const Box& /*box*/, std::span<const float> /*values*/) {
  throw Error("internal error: a step writes to " + name_);
}

void FileBacking::report_change() const {
  throw Error(name_ +
              ": the file changed while it was being read, or differs between nodes; try again "
              "when it is complete");
}

}  // namespace teravox
