// What the host side of a kernel works with: streams, and scratch memory that is kept for reuse.
#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <vector>

#include "kernels/cuda/arena.cuh"

namespace teravox::gpu {

/// Owns scratch memory on the card, and pinned memory for copies of it. Both only grow, so a
/// repeated request allocates nothing. The stream must finish one upload before the next begins,
/// which a call of download() ensures.
class Buffer {
 public:
  Buffer(Arena& arena, cudaStream_t stream) : arena_(arena), stream_(stream) {}

  /// Returns device memory whose contents are unset.
  template <class T>
  T* reserve(Index count) {
    grow(count * Index{sizeof(T)});
    return static_cast<T*>(device_.get());
  }
  template <class T>
  T* zeroed(Index count) {
    T* values = reserve<T>(count);
    check(cudaMemsetAsync(values, 0, count * sizeof(T), stream_), "clear memory");
    return values;
  }
  /// `write` is given the pinned memory to fill.
  template <class T, class Write>
  const T* upload(Index count, Write write) {
    T* values = reserve<T>(count);
    T* on_host = pinned<T>(count);
    write(on_host);
    copy_to_card(values, on_host, count * Index{sizeof(T)}, stream_);
    return values;
  }
  template <class T>
  const T* upload(const std::vector<T>& values) {
    return upload<T>(std::ssize(values),
                     [&](T* on_host) { std::copy(values.begin(), values.end(), on_host); });
  }
  /// The values are valid only after the stream has been synchronised.
  template <class T>
  std::span<const T> start_download(Index count) {
    T* on_host = pinned<T>(count);
    copy_from_card(on_host, device_.get(), count * Index{sizeof(T)}, stream_);
    return {on_host, static_cast<std::size_t>(count)};
  }
  /// Waits for the stream, and returns the values.
  template <class T>
  std::span<const T> download(Index count) {
    const std::span<const T> values = start_download<T>(count);
    synchronize(stream_);
    return values;
  }

 private:
  template <class T>
  T* pinned(Index count) {
    grow_pinned(count * Index{sizeof(T)});
    return reinterpret_cast<T*>(pinned_.get());
  }
  void grow(Index bytes);
  void grow_pinned(Index bytes);

  Arena& arena_;
  cudaStream_t stream_;
  DeviceMemory device_;
  Index device_bytes_ = 0;
  PinnedMemory pinned_;
  Index pinned_bytes_ = 0;
};

/// Each strip of a frame has a stream of its own, so that one strip is copied to the host while the
/// next is cast.
struct StripStream {
  Arena& arena;
  bool is_taken = false;
  Stream stream = make_stream(arena.card());
  Event ready = make_event(arena.card());
  Buffer tables{arena, stream.get()};
  Buffer bundle_layout{arena, stream.get()};
  Buffer results{arena, stream.get()};
  Buffer rough_count{arena, stream.get()};
  Buffer rough_places{arena, stream.get()};
  Buffer rough_rays{arena, stream.get()};
};

struct Workspace {
  explicit Workspace(Card its_card, Index its_multiprocessors = 1)
      : card(its_card), multiprocessors(its_multiprocessors) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() = default;

  /// Returns a stream for a strip, whose work starts after all that is now queued on the main
  /// stream. Dropping the pointer waits for the stream, and frees it for another strip.
  std::shared_ptr<StripStream> take_strip_stream();

  Card card;
  Index multiprocessors;
  Stream stream = make_stream(card);
  Arena arena{card, stream.get()};
  Buffer first_input{arena, stream.get()};
  Buffer second_input{arena, stream.get()};
  Buffer third_input{arena, stream.get()};
  Buffer scratch{arena, stream.get()};
  Buffer output{arena, stream.get()};
  std::deque<StripStream> strip_streams;
};

}  // namespace teravox::gpu
