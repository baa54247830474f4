// Lends frames the slots of the clients' node buffers, which the clients of one node share.
#pragma once

#include <array>
#include <atomic>

#include "common/steps/render.hpp"

namespace teravox {

using BufferSlots = std::array<std::atomic<bool>, buffer_slots>;

/// Hold a lease until every client has answered, because peers read the node buffers until then. A
/// frame that finds no free slot sends messages instead.
class BufferLease {
 public:
  explicit BufferLease(BufferSlots& taken) : taken_(taken) {
    for (int slot = 0; slot < buffer_slots && slot_ == no_buffer_slot; ++slot) {
      if (!taken[slot].exchange(true)) slot_ = slot;
    }
  }
  BufferLease(const BufferLease&) = delete;
  BufferLease& operator=(const BufferLease&) = delete;
  ~BufferLease() {
    if (slot_ != no_buffer_slot) taken_[slot_] = false;
  }

  [[nodiscard]] int slot() const { return slot_; }

 private:
  BufferSlots& taken_;
  int slot_ = no_buffer_slot;
};

}  // namespace teravox
