// Reads boxes of an HDF5 dataset. The library serves one thread at a time, so it is bypassed
// wherever the values lie plainly in the file.
#pragma once

#include "common/formats/cubes/hdf5_contents.hpp"
#include "common/formats/cubes/tile_grid.hpp"
#include "common/host/read_ahead.hpp"

namespace teravox {

class Hdf5Voxels {
 public:
  /// Throws if the dataset's values are missing, lie in other files or need a filter that is not
  /// installed. `file` must outlive this.
  Hdf5Voxels(const StoredFile& file, Hdf5Place place, AxisMap axes);

  [[nodiscard]] Voxel tile_shape() const { return chunks_ ? chunks_->shape() : Voxel{1, 1, 1}; }
  [[nodiscard]] bool is_filtered() const { return is_filtered_; }
  [[nodiscard]] Index value_bytes() const { return value_bytes_; }
  /// Says whether some chunks were never written. They read as the dataset's fill value.
  [[nodiscard]] bool lacks_chunks() const;

  void expect(const Box& box);
  void read(const Destination& to, ThreadPool& pool);

 private:
  [[nodiscard]] Hdf5Id open() const;
  void check_filters(const Hdf5Id& creation);
  void adopt_chunks(const Hdf5Id& creation);
  /// Returns false unless the place in the file is known of each chunk that the box touches.
  bool locate_chunks(const Box& box);
  /// Opens `dataset` only if it must. Stops at a chunk that is not stored plainly, and returns
  /// false.
  bool look_up_chunks(const Box& box, std::optional<Hdf5Id>& dataset);
  [[nodiscard]] std::vector<hsize_t> chunk_corner(const Box& inside) const;
  /// Returns false if the chunk is not stored plainly.
  bool read_from_whole_chunk(const Hdf5Id& dataset, const Destination& to,
                             ReadingScratch& scratch) const;
  /// Keeps the last chunk, so that it is not inflated again for each part of it.
  void read_from_large_chunks(const Hdf5Id& dataset, const Destination& to);
  void read_through_library(const Hdf5Id& dataset, const Destination& to,
                            ReadingScratch& scratch) const;

  const StoredFile& file_;
  Hdf5Place place_;
  AxisMap axes_;
  Index value_bytes_ = 0;
  bool is_filtered_ = false;
  std::optional<Encoding>
      encoding_;  ///< This is unset for a type that only the library can convert.
  std::optional<StoredArray> contiguous_;
  std::optional<TileGrid> chunks_;
  std::vector<Index> chunk_lengths_;
  /// The first byte of each chunk, or 0 if that is not known. It is empty if none are looked up.
  std::vector<Index> chunk_starts_;
  Box inflated_box_;
  RawVector<float> inflated_;
  PieceReader pieces_;
  ReadAhead ahead_{file_.descriptor()};
};

}  // namespace teravox
