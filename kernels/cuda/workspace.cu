#include "kernels/cuda/workspace.cuh"

namespace teravox::gpu {
namespace {

/// Room to spare, so that an orbit's slightly different frames do not each allocate.
Index with_room(Index bytes) { return bytes + bytes / 4 + 16; }

}  // namespace

void Buffer::grow(Index bytes) {
  if (device_ && bytes <= device_bytes_) return;
  device_.reset();
  device_ = arena_.allocate(with_room(bytes), stream_);
  device_bytes_ = with_room(bytes);
}

void Buffer::grow_pinned(Index bytes) {
  if (pinned_ && bytes <= pinned_bytes_) return;
  if (pinned_) synchronize(stream_);
  pinned_.reset();
  pinned_ = allocate_pinned(arena_.card(), with_room(bytes));
  pinned_bytes_ = with_room(bytes);
}

std::shared_ptr<StripStream> Workspace::take_strip_stream() {
  // Always the first that is free, so that a repeated frame finds its buffers as it left them.
  const auto free = std::ranges::find(strip_streams, false, &StripStream::is_taken);
  StripStream& strip = free != strip_streams.end() ? *free : strip_streams.emplace_back(arena);
  check(cudaEventRecord(strip.ready.get(), stream.get()), "mark its work");
  check(cudaStreamWaitEvent(strip.stream.get(), strip.ready.get()), "order its work");
  strip.is_taken = true;
  return {&strip, [](StripStream* taken) {
            taken->arena.card().select_to_free();
            report(cudaStreamSynchronize(taken->stream.get()), "finish a strip");
            taken->is_taken = false;
          }};
}

}  // namespace teravox::gpu
