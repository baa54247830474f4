#include "common/formats/cubes/fits_voxels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/base/error.hpp"

namespace teravox {
namespace {

/// A keyword that is there but unreadable must not pass for its default.
Encoding encoding_of(const FitsFile& file) {
  const HeaderCards& header = file.header();
  const auto checked = [&](const char* key, auto value) {
    if (value || header.text(key).empty()) return value;
    throw Error(fmt::format("{}: {} is '{}', which is not a usable number; correct the header",
                            file.name(), key, header.text(key)));
  };
  const Index bitpix = header.integer("BITPIX").value_or(0);
  if (std::ranges::count(std::array{8, 16, 32, 64, -32, -64}, bitpix) == 0) {
    throw Error(
        fmt::format("{}: BITPIX is '{}', which names no type of FITS data; correct the header",
                    file.name(), header.text("BITPIX")));
  }
  return {static_cast<int>(bitpix), checked("BSCALE", header.number("BSCALE")).value_or(1),
          checked("BZERO", header.number("BZERO")).value_or(0),
          bitpix > 0 ? checked("BLANK", header.integer("BLANK")) : std::nullopt};
}

}  // namespace

FitsVoxels::FitsVoxels(FitsFile& file)
    : file_(file),
      layout_(layout_of(file.axes())),
      tile_compressed_(file.fits().is_tile_compressed()),
      array_{
          [&file](Index offset, std::span<std::byte> bytes) { file.source().read(offset, bytes); },
          file.fits().data_bytes().begin, encoding_of(file)} {}

std::optional<PlainImage> FitsVoxels::plain_image() const {
  if (tile_compressed_ || file_.source().is_gzip() || layout_.strides.x != 1) return std::nullopt;
  return PlainImage{array_.first_byte + layout_.first * value_bytes(), layout_.strides.y,
                    array_.encoding};
}

void FitsVoxels::expect(const Box& box) {
  if (!tile_compressed_ && !file_.source().is_gzip())
    ahead_.expect(box, array_.first_byte + layout_.first * value_bytes(),
                  value_bytes() * layout_.strides);
}

void FitsVoxels::read(const Destination& to, ThreadPool& pool) {
  if (tile_compressed_) return read_compressed(to, pool);
  pieces_.read(
      cut_into_pieces(to.box, piece_voxels, layout_.order), to, pool,
      [this](const Destination& piece, ReadingScratch& scratch) {
        array_.read(layout_, piece, scratch);
      },
      !file_.source().is_gzip());
}

void FitsVoxels::read_compressed(const Destination& to, ThreadPool& pool) {
  const std::vector<Range> ranges = file_.axes().ranges(to.box);
  tile_check_.require_sound(file_, ranges, pool);
  inflated_.stored.resize(static_cast<std::size_t>(to.box.volume()) * sizeof(float));
  file_.fits().read_compressed(ranges, reinterpret_cast<float*>(inflated_.stored.data()));
  decode_box({.byte_order = std::endian::native}, inflated_.stored.data(),
             layout_of_part(file_.axes(), to.box), to, inflated_.decoded);
}

}  // namespace teravox
