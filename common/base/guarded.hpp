// A value that any thread may read or replace.
#pragma once

#include <mutex>
#include <utility>

namespace teravox {

template <class T>
class Guarded {
 public:
  [[nodiscard]] T get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }
  void set(T value) {
    const std::scoped_lock lock(mutex_);
    value_ = std::move(value);
  }

  /// Sets the value, and returns the one before.
  T exchange(T value) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(value_, std::move(value));
  }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

}  // namespace teravox
