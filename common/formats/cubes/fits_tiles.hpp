// Checks compressed tiles for the kinds of damage that would hang or crash CFITSIO.
#pragma once

#include <vector>

#include "common/formats/cubes/fits_file.hpp"
#include "common/host/thread_pool.hpp"

namespace teravox {

class TileCheck {
 public:
  /// Throws if a tile that these ranges of the file's axes touch is damaged in such a way. Each
  /// tile is looked at only once.
  void require_sound(FitsFile& file, const std::vector<Range>& ranges, ThreadPool& pool);

 private:
  std::vector<bool> is_sound_;
};

}  // namespace teravox
