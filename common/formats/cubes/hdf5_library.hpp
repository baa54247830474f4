// The calls into libhdf5, which is not safe for threads in every build.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <string>
#include <utility>

#include "common/base/error.hpp"

namespace teravox {

/// Hold one during every call into the library. It also keeps the library from printing errors.
class Hdf5Lock {
 public:
  Hdf5Lock();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

/// Owns any kind of identifier. One that the library refused is not open.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Hdf5Id& operator=(Hdf5Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Id();

  [[nodiscard]] bool is_open() const { return id_ >= 0; }
  [[nodiscard]] hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

/// Returns an error with the library's reason for its last failure. `name` is the file's.
Error hdf5_failure(const std::string& name);

/// Opens a file to read, without locking it.
Hdf5Id open_hdf5_file(const std::string& path, const std::string& name);
/// Opens a group or a dataset. The library is not allowed to follow a link to another file.
Hdf5Id open_hdf5_object(const Hdf5Id& file, const std::string& path);

}  // namespace teravox
