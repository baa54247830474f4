// The bytes of a FITS file, inflated on the way if it is gzipped.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "common/formats/cubes/stored_file.hpp"
#include "common/geometry/box.hpp"

struct gzFile_s;

namespace teravox {

class FitsBytes {
 public:
  /// Throws unless this is a regular file that starts as FITS does, gzipped or not. `name` is what
  /// errors call the file.
  FitsBytes(const std::string& path, std::string name);

  [[nodiscard]] const std::string& name() const { return stored_.name(); }
  [[nodiscard]] const Descriptor& file() const { return stored_.descriptor(); }
  [[nodiscard]] const FileIdentity& identity() const { return stored_.identity(); }
  /// Only one thread may read a gzip file, and seeking backwards inflates it again from the start.
  [[nodiscard]] bool is_gzip() const { return gzip_ != nullptr; }

  /// Returns the number of bytes read, which is short at the end of the file. There, read() throws.
  Index read_some(Index offset, std::span<std::byte> bytes);
  void read(Index offset, std::span<std::byte> bytes);

  /// Says whether the content's length seems to lie in this range, without inflating a gzip file.
  [[nodiscard]] bool seems_to_end_within(Range lengths);

  /// Throws, with both sizes, unless the content is at least this long.
  void require_length(Index bytes);

  /// Inflates the rest of a gzip file, since only its end says whether any of it was damaged.
  /// Returns the length of the content.
  Index verify_to_end();

 private:
  struct CloseGzip {
    void operator()(gzFile_s* stream) const;
  };

  Index read_inflated(Index offset, std::span<std::byte> bytes);
  /// Returns the least length from `least` on that fits the gzip trailer, which has it modulo 2^32.
  [[nodiscard]] Index stated_length(Index least);
  [[nodiscard]] bool may_have_several_members();
  Index length();

  StoredFile stored_;
  std::unique_ptr<gzFile_s, CloseGzip> gzip_;
  std::optional<Index> inflated_length_;
  bool ends_abruptly_ = false;
};

}  // namespace teravox
