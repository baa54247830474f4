// Keeps what a first pass gathered in a folder, for the next time that the cube is opened.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/api/device.hpp"

namespace teravox {

struct CachedArrays {
  std::vector<std::span<std::byte>> on_host;
  std::vector<std::span<float>> on_device;
};

/// Stands for one entry of the cache. It is only a cache, so a failure to read or write it is no
/// error. An entry that is damaged, or that has another key, is ignored and later replaced.
class SummaryCache {
 public:
  /// The entries that were used longest ago are removed to keep the folder within this size.
  static constexpr Index most_bytes = 4'000'000'000;

  /// The key must determine the arrays' sizes and their contents.
  SummaryCache(std::string folder, const std::string& key);

  /// Returns whether the arrays were filled. If not, they may hold anything.
  [[nodiscard]] bool restore(Device& device, const CachedArrays& arrays) const;
  void save(Device& device, const CachedArrays& arrays) const;

 private:
  [[nodiscard]] Index file_bytes(const CachedArrays& arrays) const;
  void make_room(Index bytes) const;

  std::string folder_;
  std::string heading_;
  std::string path_;
};

}  // namespace teravox
