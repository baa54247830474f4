// Copies of the parts that callers have sent, from which a new team gets them again.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "common/geometry/box.hpp"
#include "common/host/descriptor.hpp"

namespace teravox {

/// All copies share one scratch file, since a script may upload thousands of masks.
class PartsFile {
 public:
  struct Room {
    std::shared_ptr<Descriptor> file;  ///< The file ends when the last copy in it does.
    Range place;
  };
  /// Any thread may call this.
  [[nodiscard]] Room make_room(const std::string& scratch, Index bytes);

 private:
  std::mutex mutex_;
  std::weak_ptr<Descriptor> file_;
  Index end_ = 0;
};

/// The parts of one request. Once the last has been added, any number of threads may read.
class KeptParts {
 public:
  KeptParts(PartsFile& file, std::string scratch) : file_(file), scratch_(std::move(scratch)) {}
  KeptParts(const KeptParts&) = delete;
  KeptParts& operator=(const KeptParts&) = delete;
  ~KeptParts() { free_rooms(); }

  /// Returns false if the parts could not all be kept.
  bool add(const std::string& part);
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool is_whole() const { return std::ssize(rooms_) == count_; }
  /// Throws unless the parts are whole.
  [[nodiscard]] std::string read(Index index) const;

 private:
  void free_rooms();

  PartsFile& file_;
  std::string scratch_;
  std::vector<PartsFile::Room> rooms_;
  Index count_ = 0;
};

}  // namespace teravox
