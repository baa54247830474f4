#include "common/formats/cubes/fits_tiles.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/error.hpp"
#include "common/formats/cubes/big_endian.hpp"

namespace teravox {
namespace {

struct Tile {
  Index row = 0;
  Index voxels = 1;
};

/// No method makes a tile of doubles this much larger.
Index most_tile_bytes(const Tile& tile) { return 16 * tile.voxels + 4096; }

std::vector<Tile> tiles_within(const HeaderCards& header, const std::vector<Range>& ranges) {
  std::vector<Tile> tiles(1);
  Index rows_apart = 1;
  for (int axis = 0; axis < std::ssize(ranges); ++axis) {
    const Index length = header.integer(axis_key("ZNAXIS", axis)).value_or(1);
    const Index side = header.integer(axis_key("ZTILE", axis)).value_or(axis == 0 ? length : 1);
    const std::vector<Tile> lower = std::exchange(tiles, {});
    for (Index at = ranges[axis].begin / side; at * side < ranges[axis].end; ++at) {
      for (const Tile& tile : lower)
        tiles.push_back(
            {tile.row + at * rows_apart, tile.voxels * lesser(side, length - at * side)});
    }
    rows_apart *= ceil_div(length, side);
  }
  return tiles;
}

/// An HCOMPRESS tile starts with its size, and CFITSIO writes that much whatever room it has made.
bool states_its_size(std::string_view bytes, Index voxels) {
  if (bytes.size() < 10) return false;
  const Index height = big_endian_at<std::int32_t>(bytes.substr(2));
  const Index width = big_endian_at<std::int32_t>(bytes.substr(6));
  return height > 0 && height * width == voxels;
}

/// CFITSIO loops for ever on a gzip tile whose bytes run out before its end.
bool inflates_to_its_end(std::string& bytes, Index voxels) {
  constexpr int gzip_window = MAX_WBITS + 16;
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::array<Bytef, 1 << 16> discarded;  // NOLINT(*-member-init): it is never read.
  int status = Z_OK;
  while (status == Z_OK && std::cmp_less_equal(stream.total_out, voxels * Index{sizeof(double)})) {
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

}  // namespace

void TileCheck::require_sound(FitsFile& file, const std::vector<Range>& ranges, ThreadPool& pool) {
  constexpr Index batch_bytes = 16 << 20;
  const std::string method = file.header().text("ZCMPTYPE");
  const bool is_gzip = method.starts_with("GZIP");
  if (!is_gzip && method != "HCOMPRESS_1") return;

  std::vector<Tile> tiles = tiles_within(file.header(), ranges);
  if (tiles.empty()) return;
  is_sound_.resize(greater(is_sound_.size(), static_cast<std::size_t>(tiles.back().row + 1)));
  std::erase_if(tiles, [&](const Tile& tile) { return is_sound_[tile.row]; });
  FitsHandle& fits = file.fits();
  for (auto next = tiles.begin(); next != tiles.end();) {
    std::vector<std::pair<Tile, std::string>> batch;
    for (Index bytes = 0; next != tiles.end() && bytes < batch_bytes; ++next) {
      batch.emplace_back(*next, fits.compressed_tile(next->row, most_tile_bytes(*next)));
      bytes += std::ssize(batch.back().second);
    }
    pool.for_each(std::ssize(batch), [&](Index index, int /*worker*/) {
      auto& [tile, bytes] = batch[index];
      // A tile without bytes is in another column, stored in a way that CFITSIO reads safely.
      if (bytes.empty() ||
          (is_gzip ? inflates_to_its_end(bytes, tile.voxels) : states_its_size(bytes, tile.voxels)))
        return;
      throw Error(
          fmt::format("{}: compressed tile {} is damaged, or is not of the size that the header "
                      "gives; copy the file again",
                      file.name(), tile.row + 1));
    });
    for (const auto& [tile, bytes] : batch) is_sound_[tile.row] = true;
  }
}

}  // namespace teravox
