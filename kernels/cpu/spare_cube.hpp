// Keeps the memory of the last cube that was freed, for the next. The system takes as long to clear
// fresh memory as a simple operation takes to fill it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "kernels/api/device.hpp"

namespace teravox {

class SpareCube : public std::enable_shared_from_this<SpareCube> {
 public:
  explicit SpareCube(std::chrono::milliseconds patience = std::chrono::seconds(5));

  /// Returns the spare memory if it has about the right size. Otherwise that is unmapped first, so
  /// it never adds to the memory that cubes take.
  DeviceMemory take(std::size_t bytes);
  [[nodiscard]] std::size_t spare_bytes();

 private:
  struct Mapping {
    std::shared_ptr<std::byte> memory;
    std::size_t bytes = 0;
  };

  Mapping swap_spare(Mapping mapping);
  void unmap_when_unwanted(const std::stop_token& stop, std::chrono::milliseconds patience);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Mapping spare_;
  std::uint64_t changes_ = 0;
  std::jthread timer_;
};

}  // namespace teravox
