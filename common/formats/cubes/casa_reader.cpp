// The reader of CASA images. An image is a table whose one cell is stored in tiles, and its mask is
// another such table.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/base/text.hpp"
#include "common/formats/cubes/casa_keywords.hpp"
#include "common/formats/cubes/fits_file.hpp"
#include "common/formats/cubes/readers.hpp"
#include "common/formats/cubes/tile_grid.hpp"
#include "common/host/read_ahead.hpp"

namespace teravox {
namespace {

/// This leaves room for a beam in each of 300,000 planes.
constexpr Index most_casa_keyword_bytes = Index{256} << 20;
constexpr Index most_casa_tiling_bytes = Index{1} << 20;

enum CasaValueType : std::uint8_t { casa_bool = 0, casa_float = 7, casa_double = 8 };

/// What `table.f0` says.
struct CasaTiling {
  bool is_big_endian = true;
  Index value_type = 0;
  std::vector<Index> lengths;
  std::vector<Index> tile_lengths;
  Index file_number = 0;
  Index first_byte = 0;
};

CasaTiling read_casa_tiling(const StoredFile& file) {
  const std::string bytes = file.read_all(most_casa_tiling_bytes);
  AipsObject whole = AipsObject::of_file(bytes, file.name());
  if (whole.type() != "TiledCellStMan")
    throw Error(file.name() + ": the voxels are not stored in tiles, as those of an image are");
  whole.shape();
  AipsObject tiles = whole.object("TiledStMan");
  const bool is_wide = tiles.version() > 2;
  CasaTiling tiling;
  if (tiles.version() > 1) tiling.is_big_endian = tiles.flag();
  tiles.count();         // The sequence number.
  tiles.count(is_wide);  // The rows.
  if (tiles.count() != 1) throw tiles.damage("an image has one column");
  tiling.value_type = tiles.count();
  tiles.text();          // The name.
  tiles.count(is_wide);  // The size of the cache.
  tiles.count();         // The number of axes.
  for (Index files = tiles.count(is_wide); files > 0; --files) {
    if (!tiles.flag()) continue;
    const Index version = tiles.count();
    tiles.count();
    tiles.count(version > 1);
  }
  if (tiles.count(is_wide) < 1) throw tiles.damage("it describes no voxels");
  const Index version = tiles.count();
  tiles.object("Record");
  tiles.flag();
  tiles.count();
  tiling.lengths = tiles.shape();
  tiling.tile_lengths = tiles.shape();
  tiling.file_number = tiles.count();
  tiling.first_byte = tiles.count(version > 1);
  if (tiling.lengths.empty() || tiling.tile_lengths.size() != tiling.lengths.size() ||
      std::ranges::min(tiling.tile_lengths) < 1 || !is_possible_size(tiling.tile_lengths))
    throw tiles.damage("its tiles have no possible shape");
  return tiling;
}

/// The voxels or the mask.
struct CasaTiles {
  const StoredFile* file;
  Index first_byte;
  Index tile_bytes;
  TileGrid grid;

  [[nodiscard]] Index start_of(Index tile) const { return first_byte + tile * tile_bytes; }
};

class CasaReader final : public DescribedReader {
 public:
  explicit CasaReader(const CubeOrigin& origin)
      : DescribedReader(origin),
        table_(open_item("table.dat")),
        keyword_bytes_(table_.read_all(most_casa_keyword_bytes)),
        keywords_(table_keywords(AipsObject::of_file(keyword_bytes_, table_.name()))) {
    check_dataset();
    if (!keywords_.has("coords"))
      throw refusal("this is a CASA table, such as a measurement set, but not an image");
    const CasaTiling tiling = read_casa_tiling(open_item("table.f0"));
    if (tiling.value_type != casa_float && tiling.value_type != casa_double)
      throw refusal(
          "its values are not real numbers; make an image of their real part or amplitude in CASA");
    check_lengths(tiling.lengths);
    encoding_.bitpix = tiling.value_type == casa_float ? -32 : -64;
    encoding_.byte_order = tiling.is_big_endian ? std::endian::big : std::endian::little;
    const StoredFile& voxels = open_item(fmt::format("table.f0_TSM{}", tiling.file_number));
    require_tiles(voxels, tiling, -encoding_.bitpix);
    adopt(describe_casa(keywords_, tiling.lengths));
    voxels_ = tiles_in(voxels, tiling, -encoding_.bitpix);
    ahead_.emplace(voxels.descriptor());
    if (const std::string mask = keywords_.text("Image_defaultmask"); !mask.empty())
      open_mask(mask, tiling.lengths);
  }

  [[nodiscard]] std::string format() const override { return "casa"; }
  CubeMetadata metadata() override {
    CubeMetadata cube = DescribedReader::metadata();
    complete_casa_metadata(keywords_, cube);
    return cube;
  }
  [[nodiscard]] Voxel tile_shape() const override { return voxels_->grid.shape(); }
  Index voxel_bytes() override { return encoding_.value_bytes(); }

  void expect(const Box& box) override {
    const TileGrid& grid = voxels_->grid;
    // The tiles that a small box touches are mostly not wanted.
    if (box.volume() < grid.values_in_a_tile()) return;
    const Box whole_tiles = tiles_touched(box, grid.shape());
    ahead_->expect(whole_tiles, voxels_->start_of(grid.among_tiles().first),
                   voxels_->tile_bytes * grid.among_tiles().strides);
  }

  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) override {
    const StoredArray file{bytes_of(*voxels_->file), voxels_->first_byte, encoding_};
    const TileGrid& grid = voxels_->grid;
    const auto read_piece = [&](const Destination& piece, ReadingScratch& scratch) {
      TileGrid::Tile tile = grid.tile_of(piece.box.begin);
      tile.layout.first += tile.number * grid.values_in_a_tile();
      file.read(tile.layout, piece, scratch);
      if (mask_) apply_mask(piece, scratch);
    };
    grid.read({box, first, strides}, pieces_, pool, read_piece);
  }

 private:
  /// Checks the file's length in floating point, since a damaged shape could overflow an integer.
  static void require_tiles(const StoredFile& file, const CasaTiling& tiling, Index value_bits) {
    double tile_bits = static_cast<double>(value_bits);
    double tiles = 1;
    for (std::size_t axis = 0; axis < tiling.lengths.size(); ++axis) {
      tile_bits *= static_cast<double>(tiling.tile_lengths[axis]);
      tiles *= static_cast<double>(ceil_div(tiling.lengths[axis], tiling.tile_lengths[axis]));
    }
    file.require_length(tiling.first_byte +
                        static_cast<Index>(lesser(0x1p62, tiles * std::ceil(tile_bits / 8))));
  }

  [[nodiscard]] CasaTiles tiles_in(const StoredFile& file, CasaTiling tiling,
                                   Index value_bits) const {
    tiling.tile_lengths.resize(axes().lengths.size(), 1);
    const TileGrid grid(axes(), tiling.tile_lengths);
    return {&file, tiling.first_byte, ceil_div(grid.values_in_a_tile() * value_bits, 8), grid};
  }

  /// CASA starts a path inside the image with "././", and one beside it with "./".
  void open_mask(const std::string& mask, const std::vector<Index>& lengths) {
    const std::string called = fmt::format("its mask {}", printable(as_utf8(mask.substr(0, 80))));
    if (!keywords_.has("masks") || !keywords_.record("masks").has(mask))
      throw refusal(called + " is missing; copy the image again, or choose another mask in CASA");
    const AipsRecord region = keywords_.record("masks").record(mask);
    if (region.text("name") != "LCPagedMask")
      throw refusal(called + " is a region, and not a mask of voxels; use CASA's imsubimage");
    const std::string stated = region.text("mask");
    const std::filesystem::path image(origin().path);
    const std::filesystem::path folder =
        (stated.starts_with("././") ? image : image.parent_path()) / stated;
    const auto open = [&](const std::string& item) -> const StoredFile& {
      return open_part(folder / item, fmt::format("{}: {}: {}", name(), called, item));
    };
    const CasaTiling tiling = read_casa_tiling(open("table.f0"));
    if (tiling.value_type != casa_bool || tiling.lengths != lengths)
      throw refusal(called + " does not have the image's shape, or does not hold flags");
    const StoredFile& bits = open(fmt::format("table.f0_TSM{}", tiling.file_number));
    require_tiles(bits, tiling, 1);
    mask_ = tiles_in(bits, tiling, 1);
    mask_bytes_ = bytes_of(bits);
  }

  void apply_mask(const Destination& to, ReadingScratch& scratch) const {
    for (const Box& piece : mask_->grid.pieces_of(to.box, piece_voxels)) {
      TileGrid::Tile tile = mask_->grid.tile_of(piece.begin);
      tile.layout.first += 8 * mask_->start_of(tile.number);
      apply_stored_mask(mask_bytes_, tile.layout, to.part(piece), scratch);
    }
  }

  const StoredFile& table_;
  std::string keyword_bytes_;
  AipsRecord keywords_;
  Encoding encoding_;
  std::optional<CasaTiles> voxels_;
  std::optional<CasaTiles> mask_;
  ByteSource mask_bytes_;
  PieceReader pieces_;
  std::optional<ReadAhead> ahead_;
};

}  // namespace

std::unique_ptr<CubeReader> open_casa(const CubeOrigin& origin) {
  return std::make_unique<CasaReader>(origin);
}

}  // namespace teravox
