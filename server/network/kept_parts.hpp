// A copy of the parts that a caller has sent, from which a new team gets them again.
#pragma once

#include <string>
#include <vector>

#include "common/geometry/box.hpp"
#include "common/host/descriptor.hpp"

namespace teravox {

/// Once the last part has been added, any number of threads may read.
class KeptParts {
 public:
  explicit KeptParts(std::string scratch) : scratch_(std::move(scratch)) {}

  /// Returns false if the parts could not all be kept.
  bool add(const std::string& part);
  [[nodiscard]] Index count() const { return std::ssize(places_); }
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// Throws unless the parts are whole.
  [[nodiscard]] std::string read(Index index) const;

 private:
  std::string scratch_;
  /// A script may upload thousands of small masks, so the first bytes take no descriptor.
  std::string first_;
  Descriptor rest_;
  std::vector<Range> places_;  ///< These count through `first_`, and then through the file.
  bool is_whole_ = true;
};

}  // namespace teravox
