#include "common/formats/cubes/tile_grid.hpp"

#include <algorithm>

namespace teravox {

TileGrid::TileGrid(const AxisMap& axes, std::vector<Index> lengths) {
  AxisMap tiles = axes;
  AxisMap tile = axes;
  tile.lengths = std::move(lengths);
  for (std::size_t axis = 0; axis < tile.lengths.size(); ++axis) {
    tiles.lengths[axis] = ceil_div(axes.lengths[axis], tile.lengths[axis]);
    tiles.planes[axis] = axes.planes[axis] / tile.lengths[axis];
    tile.planes[axis] = axes.planes[axis] % tile.lengths[axis];
    values_ *= tile.lengths[axis];
    count_ *= tiles.lengths[axis];
  }
  shape_ = tile.shape();
  among_tiles_ = layout_of(tiles);
  in_a_tile_ = layout_of(tile);
}

std::vector<Box> TileGrid::pieces_of(const Box& box, Index most_voxels) const {
  std::vector<Box> pieces;
  for (const Box& part : cut_at_tiles(box, shape_, 1, in_a_tile_.order))
    std::ranges::copy(cut_into_pieces(part, most_voxels, in_a_tile_.order),
                      std::back_inserter(pieces));
  return pieces;
}

std::vector<Box> TileGrid::runs_of(const Box& box) const {
  constexpr Index run_length = 512;
  const Voxel run{ceil_div(run_length, shape_.x) * shape_.x, shape_.y, shape_.z};
  std::vector<Box> runs;
  for (const Box& part : cut_at_tiles(box, run, 1, in_a_tile_.order))
    std::ranges::copy(cut_into_pieces(part, 4 * piece_voxels, in_a_tile_.order),
                      std::back_inserter(runs));
  return runs;
}

void TileGrid::read(const Destination& to, PieceReader& pieces, ThreadPool& pool,
                    const PieceReader::Read& read_piece) const {
  if (shape_.x >= to.box.shape().x || in_a_tile_.order != memory_order)
    return pieces.read(pieces_of(to.box, piece_voxels), to, pool, read_piece);
  pieces.read(runs_of(to.box), to, pool, [&](const Destination& run, ReadingScratch& scratch) {
    scratch.gather(run, [&](const Destination& cached) {
      for (const Box& piece : pieces_of(run.box, piece_voxels))
        read_piece(cached.part(piece), scratch);
    });
  });
}

TileGrid::Tile TileGrid::tile_of(Voxel voxel) const {
  Voxel index;
  Voxel corner;
  for (const int axis : memory_order) {
    index[axis] = voxel[axis] / shape_[axis];
    corner[axis] = index[axis] * shape_[axis];
  }
  Tile tile{among_tiles_.place_of(index), in_a_tile_};
  tile.layout.first -= dot(corner, in_a_tile_.strides);
  return tile;
}

}  // namespace teravox
