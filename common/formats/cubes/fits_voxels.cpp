#include "common/formats/cubes/fits_voxels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/error.hpp"

namespace teravox {
namespace {

/// A thread reads this much at a time, so that it decodes from its own cache.
constexpr Index piece_voxels = Index{1} << 15;
/// Reading through a gap this short is cheaper than another system call.
constexpr Index cheap_gap_bytes = 4096;
constexpr Index longest_read_bytes = Index{1} << 20;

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

/// Calls `row(from, to, count)` with the offsets of each row along x, in two arrays of one shape.
/// Rows that follow each other in both arrays are joined.
template <class Row>
void for_each_row(Voxel shape, Voxel from, Voxel to, Row row) {
  if (from.x == 1 && from.y == shape.x && to.y == shape.x) shape = {shape.x * shape.y, 1, shape.z};
  if (from.x == 1 && shape.y == 1 && from.z == shape.x && to.z == shape.x)
    shape = {shape.x * shape.z, 1, 1};
  for (Index z = 0; z < shape.z; ++z) {
    for (Index y = 0; y < shape.y; ++y) row(y * from.y + z * from.z, y * to.y + z * to.z, shape.x);
  }
}

void copy_box(Voxel shape, const float* source, Voxel from, float* target, Voxel to) {
  for_each_row(shape, from, to, [&](Index source_offset, Index target_offset, Index count) {
    for (Index x = 0; x < count; ++x) {
      const float value = source[source_offset + x * from.x];
      target[target_offset + x] = std::isfinite(value) ? value : blank;
    }
  });
}

}  // namespace

FitsVoxels::FitsVoxels(FitsFile& file)
    : file_(file),
      order_(file.axes().order()),
      file_strides_(file.axes().strides(file.axes().lengths)),
      tile_compressed_(file.fits().is_tile_compressed()),
      encoding_(encoding_of(file)),
      first_byte_(file.fits().data_bytes().begin +
                  file.axes().first_value() * encoding_.value_bytes()) {}

void FitsVoxels::expect(const Box& box) {
  if (!tile_compressed_ && !file_.source().is_gzip())
    ahead_.expect(box, first_byte_, value_bytes() * file_strides_);
}

void FitsVoxels::read(const Box& box, float* first, Voxel strides, ThreadPool& pool) {
  scratch_.resize(static_cast<std::size_t>(pool.size()));
  if (tile_compressed_) {
    read_compressed(box, first, strides);
    return;
  }
  // Threads take stretches far apart. In one huge page, all but one would wait while it is cleared.
  const std::vector<Box> pieces = cut_into_pieces(box, piece_voxels, order_);
  const Index parts = file_.source().is_gzip() ? 1 : pool.size();
  pool.for_each(parts, [&](Index part, int worker) {
    const Range mine = Range{0, std::ssize(pieces)}.share(part, parts);
    for (Index index = mine.begin; index < mine.end; ++index) {
      read_plain(pieces[index], first + dot(pieces[index].begin - box.begin, strides), strides,
                 scratch_[worker]);
    }
  });
}

void FitsVoxels::read_plain(const Box& box, float* first, Voxel strides, Scratch& scratch) {
  const Voxel shape = box.shape();
  const Index value_bytes = encoding_.value_bytes();
  const Index spanned = dot(shape - Voxel{1, 1, 1}, file_strides_) + 1;
  const Index gaps = box.volume() / shape[order_[0]];
  if ((spanned - box.volume()) * value_bytes > gaps * cheap_gap_bytes ||
      spanned * value_bytes > longest_read_bytes) {
    for (const Box& half : cut_into_pieces(box, ceil_div(box.volume(), 2), order_)) {
      read_plain(half, first + dot(half.begin - box.begin, strides), strides, scratch);
    }
    return;
  }

  const Index offset = first_byte_ + dot(box.begin, file_strides_) * value_bytes;
  if (encoding_.bitpix == -32 && encoding_.scale == 1 && encoding_.zero == 0 &&
      order_ == memory_order && spanned == box.volume() &&
      spanned == dot(shape - Voxel{1, 1, 1}, strides) + 1) {
    // The kernel's copy writes whole cache lines without fetching them first.
    file_.source().read(offset, std::as_writable_bytes(std::span(first, spanned)));
    return decode_floats_in_place(first, spanned);
  }
  scratch.stored.resize(static_cast<std::size_t>(spanned * value_bytes));
  file_.source().read(offset, scratch.stored);
  if (file_strides_.x == 1) {
    for_each_row(shape, file_strides_, strides, [&](Index from, Index to, Index count) {
      decode_values(encoding_, scratch.stored.data() + from * value_bytes, count, first + to);
    });
    return;
  }
  scratch.decoded.resize(static_cast<std::size_t>(spanned));
  decode_values(encoding_, scratch.stored.data(), spanned, scratch.decoded.data());
  copy_box(shape, scratch.decoded.data(), file_strides_, first, strides);
}

void FitsVoxels::read_compressed(const Box& box, float* first, Voxel strides) {
  const std::vector<Range> ranges = file_.axes().ranges(box);
  std::vector<Index> lengths;
  lengths.reserve(ranges.size());
  for (const Range range : ranges) lengths.push_back(range.size());
  RawVector<float>& decoded = scratch_.front().decoded;
  decoded.resize(static_cast<std::size_t>(box.volume()));
  file_.fits().read_compressed(ranges, decoded.data());
  copy_box(box.shape(), decoded.data(), file_.axes().strides(lengths), first, strides);
}

}  // namespace teravox
