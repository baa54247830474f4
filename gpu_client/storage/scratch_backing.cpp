// Keeps voxels in a file with no name, laid out as they would be in memory.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/statvfs.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/nameless_file.hpp"
#include "common/host/read_ahead.hpp"
#include "common/host/thread_pool.hpp"
#include "gpu_client/storage/backing.hpp"

namespace teravox {
namespace {

constexpr Index float_bytes = sizeof(float);

class ScratchBacking final : public Backing {
 public:
  ScratchBacking(const Box& box, const Storage& storage, ThreadPool& pool, bool reserves)
      : box_(box),
        is_on_disk_(storage.tier == Tier::disk),
        folder_(folder_or_temporary(storage.scratch)),
        pool_(pool),
        file_(is_on_disk_ ? nameless_file(folder_)
                          : Descriptor(::memfd_create("teravox", MFD_CLOEXEC))) {
    if (!file_.is_open() || ::ftruncate(file_.number(), bytes()) != 0) fail();
    if (is_on_disk_ && reserves && !box.empty()) reserve();
  }

  void read(const Box& box, float* first, Voxel strides) override {
    const std::vector<Box> pieces = cut_into_pieces(box, Index{1} << 18);
    pool_.for_each(std::ssize(pieces), [&](Index index, int /*worker*/) {
      const Box& piece = pieces[index];
      transfer(piece, first + dot(piece.begin - box.begin, strides), strides, ::pread);
    });
    if (is_on_disk_) bytes_read_by_this_thread() += box.volume() * float_bytes;
  }

  void write(const Box& box, std::span<const float> values) override {
    transfer(box, values.data(), box.strides(), ::pwrite);
  }

  void expect(const Box& box) override {
    if (is_on_disk_)
      ahead_.expect(box.moved(Voxel{} - box_.begin), 0, float_bytes * box_.strides());
  }

 private:
  [[nodiscard]] Index bytes() const { return box_.volume() * float_bytes; }

  void reserve() const {
    // Asking first keeps a hopeless request from filling the disk for a moment.
    struct statvfs disk{};
    if (::fstatvfs(file_.number(), &disk) == 0 &&
        static_cast<Index>(disk.f_bavail * disk.f_frsize) < bytes()) {
      errno = ENOSPC;
      fail();
    }
    if (::fallocate(file_.number(), 0, 0, bytes()) != 0 && errno != EOPNOTSUPP) fail();
  }

  /// Reads or writes each run of voxels that is contiguous both in the file and in memory.
  template <class Value, class Call>
  void transfer(const Box& box, Value* first, Voxel strides, Call call) const {
    const Voxel stored = box_.strides();
    Voxel runs = box.shape();
    if (runs.x == stored.y && runs.x == strides.y) runs = {runs.x * runs.y, 1, runs.z};
    if (runs.x == stored.z && runs.x == strides.z) runs = {runs.x * runs.z, 1, 1};
    for (Index run = 0; run < runs.y * runs.z; ++run) {
      const Voxel start{0, run % runs.y, run / runs.y};
      for (Index done = 0; done < runs.x;) {
        errno = EIO;
        const Index moved = call(file_.number(), first + dot(start, strides) + done,
                                 static_cast<std::size_t>((runs.x - done) * float_bytes),
                                 (box_.offset_of(box.begin + start) + done) * float_bytes);
        if (moved >= float_bytes) {
          done += moved / float_bytes;
        } else if (errno != EINTR) {
          fail();
        }
      }
    }
  }

  [[noreturn]] void fail() const {
    const std::string cause = errno_text();
    throw Error(fmt::format(
        "{} cannot hold {} of voxels that do not fit in memory: {}; give the service a --scratch "
        "folder with more room, or take a part with --box",
        is_on_disk_ ? "the scratch folder " + printable(folder_) : "the GPU's host",
        size_text(static_cast<double>(bytes())), cause));
  }

  Box box_;
  bool is_on_disk_;
  std::string folder_;
  ThreadPool& pool_;
  Descriptor file_;
  ReadAhead ahead_{file_};
};

}  // namespace

std::unique_ptr<Backing> make_scratch_backing(const Box& box, const Storage& storage,
                                              ThreadPool& pool, bool reserves) {
  return std::make_unique<ScratchBacking>(box, storage, pool, reserves);
}

}  // namespace teravox
