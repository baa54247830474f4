// Reads boxes of a cube as float32, with every kind of blank as NaN.
#pragma once

#include "common/base/raw_vector.hpp"
#include "common/formats/cubes/fits_decoding.hpp"
#include "common/formats/cubes/fits_file.hpp"
#include "common/host/read_ahead.hpp"
#include "common/host/thread_pool.hpp"

namespace teravox {

/// Plain images bypass CFITSIO, which reads a row at a time through small buffers.
class FitsVoxels {
 public:
  explicit FitsVoxels(FitsFile& file);

  /// Writes the box's first voxel to `first`, and the others at these strides.
  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool);
  /// Starts to fetch a box from the disk.
  void expect(const Box& box);
  [[nodiscard]] Index value_bytes() const { return encoding_.value_bytes(); }

 private:
  struct Scratch {
    Bytes stored;
    RawVector<float> decoded;
  };

  void read_plain(const Box& box, float* first, Voxel strides, Scratch& scratch);
  void read_compressed(const Box& box, float* first, Voxel strides);

  FitsFile& file_;
  AxisOrder order_;
  Voxel file_strides_;
  bool tile_compressed_;
  Encoding encoding_;
  Index first_byte_;
  std::vector<Scratch> scratch_;
  ReadAhead ahead_{file_.source().file()};
};

}  // namespace teravox
