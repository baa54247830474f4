#include "common/formats/cubes/hdf5_library.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"

namespace teravox {
namespace {

std::recursive_mutex& hdf5_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace

Hdf5Lock::Hdf5Lock() : lock_(hdf5_mutex()) {
  // Other threads may still be reading when the process ends.
  [[maybe_unused]] static const herr_t has_no_exit_handler = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5Id::~Hdf5Id() {
  if (!is_open()) return;
  const Hdf5Lock lock;
  H5Idec_ref(id_);
}

Error hdf5_failure(const std::string& name) {
  std::string reason;
  const auto take_deepest = [](unsigned /*depth*/, const H5E_error2_t* entry, void* into) {
    if (entry->desc != nullptr) *static_cast<std::string*>(into) = entry->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, take_deepest, &reason);
  return Error(fmt::format("{}: the HDF5 file is damaged, or cannot be read: {}; copy it again",
                           name, printable(as_utf8(reason.substr(0, 200)))));
}

Hdf5Id open_hdf5_file(const std::string& path, const std::string& name) {
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  // A lock would keep a writer out, and many network file systems have none.
  H5Pset_file_locking(*access, false, true);
  Hdf5Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
  if (!file.is_open()) throw hdf5_failure(name);
  return file;
}

Hdf5Id open_hdf5_object(const Hdf5Id& file, const std::string& path) {
  const auto refuse = [](const char* /*file*/, const char* /*group*/, const char* /*other*/,
                         const char* /*object*/, unsigned* /*flags*/, hid_t /*access*/,
                         void* /*data*/) { return herr_t{-1}; };
  // The list is never closed, since closing it would clear the reason for a failure.
  static const hid_t access = [&] {
    const hid_t list = H5Pcreate(H5P_LINK_ACCESS);
    H5Pset_elink_cb(list, refuse, nullptr);
    return list;
  }();
  return Hdf5Id(H5Oopen(*file, path.c_str(), access));
}

}  // namespace teravox
