#include "server/matching/spill.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <utility>

#include "common/base/error.hpp"
#include "common/host/memory.hpp"
#include "common/host/nameless_file.hpp"

namespace teravox {
namespace {

Error disk_error() {
  return Error("the service's scratch folder cannot hold what exceeds its memory: " + errno_text() +
               "; start it with --scratch on a larger disk, or use a smaller --radius");
}

}  // namespace

Index room_to_spill(const std::string& scratch) {
  // Others need the disk too.
  constexpr Index spare_bytes = Index{1} << 27;
  std::error_code unknown;
  const std::uintmax_t free =
      std::filesystem::space(folder_or_temporary(scratch), unknown).available;
  return static_cast<Index>(lesser<std::uintmax_t>(free, INT64_MAX)) - spare_bytes;
}

// Where memory allows, blocks are whole huge pages: small ones cost a fifth of a match in faults.
Spill::Spill(SpillBudget memory_budget)
    : memory_budget_(memory_budget),
      block_bytes_(static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(
          clamped<Index>(memory_budget.bytes / 64, Index{1} << 18, Index{1} << 25))))) {}

void Spill::put_away_last_block() {
  // The blocks in memory come first, so none is added once one has gone to the file.
  const bool may_stay =
      !file_.is_open() && (std::ssize(blocks_) + 1) * block_bytes_ <= memory_budget_.bytes;
  if (Charge charge = may_stay ? memory_budget_.residency->charge_if_room(block_bytes_) : nullptr) {
    charges_.push_back(std::move(charge));
    blocks_.push_back(std::exchange(last_, {}));
    return;
  }
  const std::string& scratch = memory_budget_.residency->storage_options().scratch;
  if (!file_.is_open()) file_ = nameless_file(scratch);
  if (!file_.is_open()) throw disk_error();
  if (room_to_spill(scratch) < block_bytes_) {
    errno = ENOSPC;
    throw disk_error();
  }
  for (Index done = 0; done < block_bytes_;) {
    const Index written =
        write(file_.number(), last_.get() + done, static_cast<std::size_t>(block_bytes_ - done));
    if (written < 0) throw disk_error();
    done += written;
  }
}

Index Spill::append_across_blocks(const void* bytes, Index count) {
  const Index start = size_;
  while (size_ < start + count) {
    const Index used = size_ % block_bytes_;
    const Index some = lesser(start + count - size_, block_bytes_ - used);
    if (!last_) last_ = map_memory(static_cast<std::size_t>(block_bytes_));
    std::memcpy(last_.get() + used, static_cast<const std::byte*>(bytes) + (size_ - start),
                static_cast<std::size_t>(some));
    size_ += some;
    if (used + some == block_bytes_) put_away_last_block();
  }
  return start;
}

void Spill::read(Index start, void* bytes, Index count) const {
  for (Index at = start; at < start + count;) {
    const Index block = at / block_bytes_;
    const auto some =
        static_cast<std::size_t>(lesser(start + count - at, block_bytes_ - at % block_bytes_));
    void* const target = static_cast<std::byte*>(bytes) + (at - start);
    if (const std::byte* const kept = block_in_memory(block)) {
      std::memcpy(target, kept + at % block_bytes_, some);
    } else if (pread(file_.number(), target, some, at - std::ssize(blocks_) * block_bytes_) !=
               static_cast<Index>(some)) {
      throw disk_error();
    }
    at += static_cast<Index>(some);
  }
}

void Spill::Reader::move_window(Index start, Index count) {
  const Index block = spill_.block_of(start);
  const std::byte* const kept = spill_.block_in_memory(block);
  if (kept != nullptr && start + count <= (block + 1) * spill_.block_bytes_) {
    window_start_ = block * spill_.block_bytes_;
    window_ = {reinterpret_cast<const char*>(kept), static_cast<std::size_t>(spill_.block_bytes_)};
    return;
  }
  const Index ahead = access_ == Access::rising ? Index{1} << 16 : 0;
  copy_.resize(static_cast<std::size_t>(greater(count, lesser(ahead, spill_.size_ - start))));
  spill_.read(start, copy_.data(), std::ssize(copy_));
  window_start_ = start;
  window_ = copy_;
}

}  // namespace teravox
