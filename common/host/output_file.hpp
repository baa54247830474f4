// A file that appears whole or not at all.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "common/host/descriptor.hpp"

namespace teravox {

/// Without this call, writing past the process's file size limit ends the process with no message.
void report_oversized_files_as_errors();

/// Says whether two paths name one file, through any links. The file need not exist.
bool is_same_file(const std::string& first, const std::string& second);

/// Until commit() the bytes go to a file with no name, so even SIGKILL leaves nothing behind. On
/// file systems without such files they go to a hidden one, which the destructor removes.
class OutputFile {
 public:
  /// Throws at once if the file exists and may not be replaced, or its folder cannot be written.
  /// A file that is replaced keeps its mode, unless `is_secret` lets only its owner read it.
  OutputFile(std::string path, bool overwrite, bool is_secret = false);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Throws if the disk is sure to fill up, so that a long job can fail before it starts.
  void require_room(double bytes) const;
  void write(std::string_view bytes);
  /// Leaves a gap for other writers to fill, and continues after it.
  void skip(std::int64_t bytes);
  /// Returns a hidden name by which other processes can write to the file until it is committed.
  [[nodiscard]] const std::string& share();
  void commit();

 private:
  void refuse_existing() const;
  [[noreturn]] void fail() const;

  std::string path_;
  bool overwrite_;
  bool is_secret_;
  std::string hidden_path_;
  bool hidden_exists_ = false;
  Descriptor file_;
};

}  // namespace teravox
