// What a client keeps between steps, under ids that the server chose.
#pragma once

#include <any>
#include <map>
#include <memory>

#include "common/base/error.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Only the device thread uses it.
class Holdings {
 public:
  template <class T>
  void keep(HoldingId id, std::shared_ptr<T> thing) {
    things_[id] = std::move(thing);
  }

  template <class T>
  [[nodiscard]] std::shared_ptr<T> get(HoldingId id) const {
    const auto found = things_.find(id);
    if (found == things_.end())
      throw Error("internal error: a client does not hold what a step needs");
    return std::any_cast<std::shared_ptr<T>>(found->second);
  }

  [[nodiscard]] bool has(HoldingId id) const { return things_.contains(id); }
  void release(HoldingId id) { things_.erase(id); }

 private:
  std::map<HoldingId, std::any> things_;
};

}  // namespace teravox
