#include "common/host/read_ahead.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <system_error>

namespace teravox {
namespace {

constexpr Index huge_page_bytes = Index{2} << 20;

/// Has the kernel read these bytes in huge pages, which costs it a quarter of what small ones do.
/// No byte is touched, so a file that has shrunk raises no signal. Returns false if it cannot,
/// or if the bytes are too few for a huge page.
bool populate([[maybe_unused]] const Descriptor& file, [[maybe_unused]] Range bytes) {
#ifdef MADV_POPULATE_READ
  if (bytes.size() < huge_page_bytes) return false;
  const Index first = bytes.begin / huge_page_bytes * huge_page_bytes;
  const auto size = static_cast<std::size_t>(bytes.end - first);
  void* const place = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), first);
  if (place == MAP_FAILED) return false;
  const bool is_done =
      ::madvise(place, size, MADV_HUGEPAGE) == 0 && ::madvise(place, size, MADV_POPULATE_READ) == 0;
  ::munmap(place, size);
  return is_done;
#else
  return false;
#endif
}

}  // namespace

void ReadAhead::expect(const Box& box, Index first_byte, Voxel byte_strides) {
  // A disk reads through a gap this short sooner than it seeks.
  constexpr Index cheap_gap = Index{1} << 16;
  const Voxel shape = box.shape();
  if (box.empty() || byte_strides.x > byte_strides.y || byte_strides.y > byte_strides.z ||
      (shape.y > 1 && byte_strides.y - shape.x * byte_strides.x > cheap_gap))
    return;
  const Index plane_bytes = (shape.y - 1) * byte_strides.y + shape.x * byte_strides.x;
  const Index start = first_byte + dot(box.begin, byte_strides);
  const Index end = start + (shape.z - 1) * byte_strides.z + plane_bytes;
  if (is_cached(end - 1) && is_cached(start + plane_bytes / 2)) return;
  if (byte_strides.z - plane_bytes <= cheap_gap) return queue({start, end});
  for (Index at = start; at < end; at += byte_strides.z) queue({at, at + plane_bytes});
}

bool ReadAhead::is_cached(Index byte) const {
  char value = 0;
  const iovec target{&value, 1};
  return ::preadv2(file_.number(), &target, 1, byte, RWF_NOWAIT) == 1;
}

void ReadAhead::queue(Range bytes) {
  constexpr Index piece_bytes = Index{4} << 20;
  constexpr std::size_t most_waiting = 1024;
  constexpr std::size_t thread_count = 4;
  const std::scoped_lock lock(mutex_);
  for (Index at = bytes.begin; at < bytes.end; at += piece_bytes) {
    if (waiting_.size() == most_waiting) waiting_.pop_front();
    waiting_.push_back({at, lesser(at + piece_bytes, bytes.end)});
  }
  try {
    while (threads_.size() < thread_count)
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  } catch (const std::system_error&) {
    waiting_.clear();
  }
  has_work_.notify_all();
}

void ReadAhead::work(const std::stop_token& stop) {
  // The kernel follows the reads of each descriptor, so that of the caller is left alone.
  const Descriptor own(::open(file_.path().c_str(), O_RDONLY | O_CLOEXEC));
  ::posix_fadvise(own.number(), 0, 0, POSIX_FADV_SEQUENTIAL);
  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [this] { return !waiting_.empty(); }) &&
         !stop.stop_requested()) {
    const Range bytes = waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    off_t offset = bytes.begin;
    // Both ways wait for the pages, and copy nothing. Linux before 5.14 has only the second.
    if (!populate(own, bytes))
      ::sendfile(nowhere.number(), own.number(), &offset, static_cast<std::size_t>(bytes.size()));
    lock.lock();
  }
}

}  // namespace teravox
