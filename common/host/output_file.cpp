#include "common/host/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {

void report_oversized_files_as_errors() { static_cast<void>(std::signal(SIGXFSZ, SIG_IGN)); }

bool is_same_file(const std::string& first, const std::string& second) {
  namespace fs = std::filesystem;
  std::error_code error;
  const auto real = [&error](fs::path path) {
    // A link may lead to a file that is yet to be written.
    for (int links = 0; links < 40 && fs::is_symlink(path, error); ++links)
      path = path.parent_path() / fs::read_symlink(path, error);
    const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : whole;
  };
  return real(first) == real(second) || fs::equivalent(first, second, error);
}

OutputFile::OutputFile(std::string path, bool overwrite, bool is_secret)
    : path_(std::move(path)), overwrite_(overwrite), is_secret_(is_secret) {
  refuse_existing();
  // Until it takes the mode of the file that it replaces, nobody else may open the new one.
  const mode_t permissions = is_secret || ::access(path_.c_str(), F_OK) == 0 ? 0600 : 0666;
  const auto slash = path_.rfind('/');
  const std::string folder = slash == std::string::npos ? "./" : path_.substr(0, slash + 1);
  hidden_path_ = folder + ".teravox-" + std::to_string(std::random_device{}()) + ".part";
  file_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, permissions));
  if (file_.is_open()) return;
  file_ = Descriptor(
      ::open(hidden_path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, permissions));
  if (!file_.is_open()) fail();
  hidden_exists_ = true;
}

OutputFile::~OutputFile() {
  if (hidden_exists_) ::unlink(hidden_path_.c_str());
}

void OutputFile::require_room(double bytes) const {
  struct statvfs disk{};
  if (::fstatvfs(file_.number(), &disk) != 0 || disk.f_blocks == 0) return;
  const double free = static_cast<double>(disk.f_bfree) * static_cast<double>(disk.f_frsize);
  if (bytes > free) {
    throw Error(path_ + ": the file needs " + size_text(bytes) + ", and the disk has " +
                size_text(free) + " free; make it smaller, or write it elsewhere");
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::skip(std::int64_t bytes) {
  const off_t end = ::lseek(file_.number(), bytes, SEEK_CUR);
  if (end < 0 || ::ftruncate(file_.number(), end) != 0) fail();
}

const std::string& OutputFile::share() {
  if (!hidden_exists_ && ::linkat(AT_FDCWD, file_.path().c_str(), AT_FDCWD, hidden_path_.c_str(),
                                  AT_SYMLINK_FOLLOW) != 0)
    fail();
  hidden_exists_ = true;
  return hidden_path_;
}

void OutputFile::commit() {
  // Network file systems report a full disk only when the data is flushed.
  if (hidden_exists_ && ::fsync(file_.number()) != 0) fail();
  const std::string& finished = share();
  refuse_existing();
  if (struct stat old{}; !is_secret_ && ::stat(path_.c_str(), &old) == 0) {
    // Without the old group, the group's rights would go to other people. A file system that has
    // no modes refuses both calls, and has nothing to keep.
    const bool has_group = ::fchown(file_.number(), static_cast<uid_t>(-1), old.st_gid) == 0;
    ::fchmod(file_.number(), old.st_mode & (has_group ? 0777U : 0707U));
  }
  if (std::rename(finished.c_str(), path_.c_str()) != 0) fail();
  hidden_exists_ = false;
}

void OutputFile::refuse_existing() const {
  struct stat status{};
  if (::lstat(path_.c_str(), &status) != 0) return;
  if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) {
    throw Error(path_ + ": not a regular file; choose another name for the output");
  }
  if (!overwrite_) throw Error(path_ + ": the file exists; add --overwrite to replace it");
}

void OutputFile::fail() const { throw Error(path_ + ": cannot write the file: " + errno_text()); }

}  // namespace teravox
