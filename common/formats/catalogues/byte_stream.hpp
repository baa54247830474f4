// Reads a file from start to end through a buffer. It inflates a gzipped file, and converts one
// that starts with the byte-order mark of UTF-16 to UTF-8.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/base/error.hpp"
#include "common/base/host_device.hpp"

struct gzFile_s;

namespace teravox {

class ByteStream {
 public:
  /// `name` is what errors call the file.
  ByteStream(const std::string& path, std::string name);

  /// Returns at least this many of the next bytes, unless the file ends first. The view is valid
  /// until the next call.
  std::string_view peek(std::size_t bytes) {
    while (buffer_.size() - start_ < bytes && !has_ended_) refill();
    return std::string_view(buffer_).substr(start_);
  }
  /// Moves past bytes that peek() has returned.
  void consume(std::size_t bytes) { start_ += bytes; }
  /// Moves past any number of bytes. Returns false if the file ends first.
  bool skip(Index bytes);

  /// From now on, the stream throws before it would show a token or a private key. A service's URL
  /// file and its log often lie among the files that a guest may read.
  void refuse_secrets();

  [[nodiscard]] bool was_utf16() const { return low_byte_ >= 0; }
  [[nodiscard]] Error error(const std::string& cause) const { return Error(name_ + ": " + cause); }

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  void read_into(std::string& bytes);
  void refill();
  void transcode();
  void check_for_secrets(std::size_t first) const;

  std::string name_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::string buffer_;
  std::size_t start_ = 0;
  bool has_ended_ = false;
  bool refuses_secrets_ = false;
  int low_byte_ = -1;  ///< This is the low byte's place in a UTF-16 unit, or -1 for other text.
  std::string untranscoded_;
};

}  // namespace teravox
