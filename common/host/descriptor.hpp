// The owner of a file descriptor.
#pragma once

#include <unistd.h>

#include <string>
#include <utility>

namespace teravox {

class Descriptor {
 public:
  Descriptor() = default;
  /// Takes what open() returned, so `number` may be -1.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }
  /// Returns a path that reaches the open file, whatever it is called and even if it has no name.
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }

 private:
  int number_ = -1;
};

}  // namespace teravox
