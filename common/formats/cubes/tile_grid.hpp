// The tiles in which CASA stores an image, which HDF5 calls chunks.
#pragma once

#include "common/formats/cubes/stored_array.hpp"

namespace teravox {

/// Tiles follow each other with the file's first axis fastest, as do the values in each. Those at
/// the far edges are stored whole.
class TileGrid {
 public:
  /// `lengths` are those of a tile, along the file's axes. They must be above 0.
  TileGrid(const AxisMap& axes, std::vector<Index> lengths);

  /// Returns the shape of a tile along the cube's axes.
  [[nodiscard]] Voxel shape() const { return shape_; }
  [[nodiscard]] Index values_in_a_tile() const { return values_; }
  [[nodiscard]] Index count() const { return count_; }
  /// Lays out the tiles as if each were one voxel.
  [[nodiscard]] const ArrayLayout& among_tiles() const { return among_tiles_; }

  /// Cuts a box at the faces of the tiles, and further so that no piece has over `most_voxels`.
  [[nodiscard]] std::vector<Box> pieces_of(const Box& box, Index most_voxels) const;

  /// Fills a box by calling `read_piece` for small pieces that each lie in one tile.
  void read(const Destination& to, PieceReader& pieces, ThreadPool& pool,
            const PieceReader::Read& read_piece) const;

  struct Tile {
    Index number;
    ArrayLayout layout;  ///< Its places count from the start of the tile.
  };
  [[nodiscard]] Tile tile_of(Voxel voxel) const;

 private:
  /// Cuts a box into runs of tiles along x, or some planes of those, that fit in a core's cache.
  [[nodiscard]] std::vector<Box> runs_of(const Box& box) const;

  Voxel shape_;
  Index values_ = 1;
  Index count_ = 1;
  ArrayLayout among_tiles_;
  ArrayLayout in_a_tile_;
};

}  // namespace teravox
