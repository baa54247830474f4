// Brings parts of a file into the page cache, while the caller works on earlier parts.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "common/geometry/box.hpp"
#include "common/host/descriptor.hpp"

namespace teravox {

/// Threads of its own wait for the disk. POSIX_FADV_WILLNEED would need none, but it fills the
/// cache a small page at a time, and so reads at a third of the speed.
class ReadAhead {
 public:
  /// The file must outlive this.
  explicit ReadAhead(const Descriptor& file) : file_(file) {}

  /// Says that a box will soon be read, from an array whose first value is at `first_byte`. This is
  /// only a hint, so it neither waits nor fails.
  void expect(const Box& box, Index first_byte, Voxel byte_strides);

 private:
  [[nodiscard]] bool is_cached(Index byte) const;
  void queue(Range bytes);
  void work(const std::stop_token& stop);

  const Descriptor& file_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<Range> waiting_;
  std::vector<std::jthread> threads_;
};

}  // namespace teravox
