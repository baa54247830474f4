// Reads boxes of a FITS cube as float32, with every kind of blank as NaN.
#pragma once

#include "common/formats/cubes/fits_file.hpp"
#include "common/formats/cubes/fits_tiles.hpp"
#include "common/formats/cubes/stored_array.hpp"
#include "common/host/read_ahead.hpp"

namespace teravox {

/// Plain images bypass CFITSIO, which reads a row at a time through small buffers.
class FitsVoxels {
 public:
  explicit FitsVoxels(FitsFile& file);

  void read(const Destination& to, ThreadPool& pool);
  /// Starts to fetch a box from the disk.
  void expect(const Box& box);
  [[nodiscard]] Index value_bytes() const { return array_.encoding.value_bytes(); }
  [[nodiscard]] std::optional<PlainImage> plain_image() const;

 private:
  void read_compressed(const Destination& to, ThreadPool& pool);

  FitsFile& file_;
  ArrayLayout layout_;
  bool tile_compressed_;
  TileCheck tile_check_;
  StoredArray array_;
  PieceReader pieces_;
  ReadingScratch inflated_;
  ReadAhead ahead_{file_.source().file()};
};

}  // namespace teravox
