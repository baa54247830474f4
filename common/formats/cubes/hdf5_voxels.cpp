#include "common/formats/cubes/hdf5_voxels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/base/text.hpp"
#include "common/formats/cubes/fits_file.hpp"

namespace teravox {
namespace {

/// The library inflates a whole chunk at once.
constexpr Index most_hdf5_chunk_bytes = Index{1} << 30;
/// A thread takes at most this many voxels from the library at a time.
constexpr Index most_hdf5_piece_voxels = Index{1} << 22;

std::optional<Encoding> hdf5_encoding(const Hdf5Id& type) {
  struct Plain {
    hid_t little;
    hid_t big;
    int bitpix;
  };
  for (const Plain plain :
       {Plain{H5T_IEEE_F32LE, H5T_IEEE_F32BE, -32}, Plain{H5T_IEEE_F64LE, H5T_IEEE_F64BE, -64},
        Plain{H5T_STD_U8LE, H5T_STD_U8BE, 8}, Plain{H5T_STD_I16LE, H5T_STD_I16BE, 16},
        Plain{H5T_STD_I32LE, H5T_STD_I32BE, 32}, Plain{H5T_STD_I64LE, H5T_STD_I64BE, 64}}) {
    if (H5Tequal(*type, plain.big) > 0) return Encoding{plain.bitpix};
    if (H5Tequal(*type, plain.little) > 0)
      return Encoding{.bitpix = plain.bitpix, .byte_order = std::endian::little};
  }
  return std::nullopt;
}

bool read_stored_chunk(const Hdf5Id& dataset, const std::vector<hsize_t>& corner, Bytes& into) {
  std::uint32_t filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t bytes = into.size();
  return H5Dread_chunk2(*dataset, H5P_DEFAULT, corner.data(), &filters, into.data(), &bytes) >= 0;
#else
  return H5Dread_chunk(*dataset, H5P_DEFAULT, corner.data(), &filters, into.data()) >= 0;
#endif
}

bool has_user_block(const Hdf5Id& dataset) {
  const Hdf5Id file(H5Iget_file_id(*dataset));
  hsize_t bytes = 0;
  return H5Pget_userblock(*Hdf5Id(H5Fget_create_plist(*file)), &bytes) < 0 || bytes != 0;
}

/// Stretches a box over those that a load reads after it.
Box with_following_boxes(Box box, const AxisMap& axes) {
  constexpr Index boxes = 16;
  const Voxel cube = axes.shape();
  const AxisOrder order = axes.order();
  const int axis = box.shape()[order[1]] < cube[order[1]] ? order[1] : order[2];
  box.end[axis] = lesser(box.begin[axis] + boxes * box.shape()[axis], cube[axis]);
  return box;
}

}  // namespace

Hdf5Voxels::Hdf5Voxels(const StoredFile& file, Hdf5Place place, AxisMap axes)
    : file_(file), place_(std::move(place)), axes_(std::move(axes)) {
  const Hdf5Lock lock;
  const Hdf5Id dataset = open();
  const Hdf5Id type(H5Dget_type(*dataset));
  const Hdf5Id creation(H5Dget_create_plist(*dataset));
  if (!type.is_open() || !creation.is_open()) throw hdf5_failure(file_.name());
  value_bytes_ = static_cast<Index>(H5Tget_size(*type));
  encoding_ = hdf5_encoding(type);
  const H5D_layout_t layout = H5Pget_layout(*creation);
  if (H5Dget_storage_size(*dataset) == 0)
    throw Error(file_.name() + ": no values were ever written to the dataset; make the file again");
  check_filters(creation);
  if (layout == H5D_CHUNKED) {
    adopt_chunks(creation);
    // The library finds a chunk by passing all before it, which pays only if they are few and
    // large. Its versions differ in whether an address counts a user block.
    if (!is_filtered_ && !has_user_block(dataset) &&
        chunks_->count() <= chunks_->values_in_a_tile() / 32)
      chunk_starts_.resize(static_cast<std::size_t>(chunks_->count()));
  }
  const haddr_t offset = layout == H5D_CONTIGUOUS ? H5Dget_offset(*dataset) : HADDR_UNDEF;
  if (offset == HADDR_UNDEF || !encoding_) return;
  Index bytes = value_bytes_;
  for (const Index length : axes_.lengths) bytes *= length;
  const auto first_byte = static_cast<Index>(lesser(offset, haddr_t{1} << 62U));
  file_.require_length(first_byte + bytes);
  contiguous_ = {bytes_of(file_), first_byte, *encoding_};
}

/// The library shares what it knows of an open file among all its users, and would not notice a
/// change to it. So the file is open only while it is read.
Hdf5Id Hdf5Voxels::open() const {
  const Hdf5Lock lock;
  const Hdf5Id file = open_hdf5_file(place_.file, file_.name());
  const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
  // Without a cache, it reads only what is wanted of a plain chunk.
  H5Pset_chunk_cache(*access, 0, 0, 1);
  // Opening the object first shows that its path still leads to no other file.
  const bool is_inside = open_hdf5_object(file, place_.path).is_open();
  Hdf5Id dataset(is_inside ? H5Dopen2(*file, place_.path.c_str(), *access) : H5I_INVALID_HID);
  if (!dataset.is_open()) throw hdf5_failure(file_.name());
  require_own_hdf5_values(dataset, file_.name());
  return dataset;
}

void Hdf5Voxels::check_filters(const Hdf5Id& creation) {
  for (int index = 0; index < H5Pget_nfilters(*creation); ++index) {
    is_filtered_ = true;
    std::array<char, 80> name{};
    std::size_t parameters = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(*creation, static_cast<unsigned>(index), nullptr, &parameters, nullptr,
                       name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0)
      throw Error(fmt::format(
          "{}: the dataset needs the filter {} ({}), which is not installed; set HDF5_PLUGIN_PATH "
          "for the service, or take the filter away with h5repack -f NONE",
          file_.name(), filter, printable(as_utf8(name.data()))));
  }
}

void Hdf5Voxels::adopt_chunks(const Hdf5Id& creation) {
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  const int axes = H5Pget_chunk(*creation, H5S_MAX_RANK, lengths.data());
  if (axes != std::ssize(axes_.lengths)) throw hdf5_failure(file_.name());
  chunk_lengths_.assign(lengths.rend() - axes, lengths.rend());
  if (std::ranges::min(chunk_lengths_) < 1 || !is_possible_size(chunk_lengths_) ||
      chunks_.emplace(axes_, chunk_lengths_).values_in_a_tile() >
          most_hdf5_chunk_bytes / greater<Index>(1, value_bytes_))
    throw Error(file_.name() + ": the dataset's chunks are empty, or beyond the limit of 1 GiB");
}

bool Hdf5Voxels::lacks_chunks() const {
  if (!chunks_) return false;
  const Hdf5Lock lock;
  const Hdf5Id dataset = open();
  hsize_t written = 0;
  return H5Dget_num_chunks(*dataset, *Hdf5Id(H5Dget_space(*dataset)), &written) >= 0 &&
         static_cast<Index>(written) < chunks_->count();
}

void Hdf5Voxels::expect(const Box& box) {
  if (!contiguous_) return;
  const ArrayLayout layout = layout_of(axes_);
  ahead_.expect(box, contiguous_->first_byte + layout.first * value_bytes_,
                value_bytes_ * layout.strides);
}

void Hdf5Voxels::read(const Destination& to, ThreadPool& pool) {
  if (contiguous_) {
    const ArrayLayout layout = layout_of(axes_);
    return pieces_.read(cut_into_pieces(to.box, piece_voxels, layout.order), to, pool,
                        [&](const Destination& piece, ReadingScratch& scratch) {
                          contiguous_->read(layout, piece, scratch);
                        });
  }
  if (locate_chunks(to.box)) {
    return chunks_->read(to, pieces_, pool, [&](const Destination& piece, ReadingScratch& scratch) {
      const TileGrid::Tile chunk = chunks_->tile_of(piece.box.begin);
      StoredArray{bytes_of(file_), chunk_starts_[chunk.number], *encoding_}.read(chunk.layout,
                                                                                 piece, scratch);
    });
  }
  const Hdf5Id dataset = open();
  if (is_filtered_ && Box{{}, tile_shape()}.volume() > most_hdf5_piece_voxels)
    return read_from_large_chunks(dataset, to);
  pieces_.read(chunks_ ? chunks_->pieces_of(to.box, most_hdf5_piece_voxels)
                       : cut_into_pieces(to.box, 8 * piece_voxels, axes_.order()),
               to, pool, [&](const Destination& piece, ReadingScratch& scratch) {
                 if (!read_from_whole_chunk(dataset, piece, scratch))
                   read_through_library(dataset, piece, scratch);
               });
}

void Hdf5Voxels::read_from_large_chunks(const Hdf5Id& dataset, const Destination& to) {
  for (const Box& piece : chunks_->pieces_of(to.box, to.box.volume())) {
    const Box index = tiles_touched(piece, tile_shape());
    Box chunk;
    for (const int axis : memory_order) {
      chunk.begin[axis] = index.begin[axis] * tile_shape()[axis];
      chunk.end[axis] = lesser(index.end[axis] * tile_shape()[axis], axes_.shape()[axis]);
    }
    if (chunk != inflated_box_) {
      inflated_box_ = {};
      inflated_.resize(static_cast<std::size_t>(chunk.volume()));
      ReadingScratch scratch;
      read_through_library(dataset, {chunk, inflated_.data(), chunk.strides()}, scratch);
      inflated_box_ = chunk;
    }
    stream_rows(&inflated_[dot(piece.begin - chunk.begin, chunk.strides())],
                {piece.shape(), chunk.strides(), to.strides}, to.part(piece).first);
  }
}

std::vector<hsize_t> Hdf5Voxels::chunk_corner(const Box& inside) const {
  std::vector<hsize_t> corner;
  const std::vector<Range> ranges = axes_.ranges(inside);
  for (std::size_t axis = ranges.size(); axis-- > 0;)
    corner.push_back(ranges[axis].begin / chunk_lengths_[axis] * chunk_lengths_[axis]);
  return corner;
}

bool Hdf5Voxels::locate_chunks(const Box& box) {
  if (chunk_starts_.empty() || !encoding_) return false;
  std::optional<Hdf5Id> dataset;
  if (!look_up_chunks(box, dataset)) return false;
  // Each opening of the file reads the index of its chunks again, so one serves several boxes.
  if (dataset) look_up_chunks(with_following_boxes(box, axes_), dataset);
  return true;
}

bool Hdf5Voxels::look_up_chunks(const Box& box, std::optional<Hdf5Id>& dataset) {
  for (const Box& piece : chunks_->pieces_of(box, box.volume())) {
    Index& start = chunk_starts_[chunks_->tile_of(piece.begin).number];
    if (start != 0) continue;
    const Hdf5Lock lock;
    if (!dataset) dataset.emplace(open());
    unsigned filters = 0;
    haddr_t address = HADDR_UNDEF;
    hsize_t bytes = 0;
    if (H5Dget_chunk_info_by_coord(**dataset, chunk_corner(piece).data(), &filters, &address,
                                   &bytes) < 0 ||
        address >= static_cast<haddr_t>(file_.bytes()) || address == 0 ||
        static_cast<Index>(bytes) != chunks_->values_in_a_tile() * value_bytes_)
      return false;
    start = static_cast<Index>(address);
  }
  return true;
}

bool Hdf5Voxels::read_from_whole_chunk(const Hdf5Id& dataset, const Destination& to,
                                       ReadingScratch& scratch) const {
  if (!chunks_ || is_filtered_ || !encoding_ || 4 * to.box.volume() < chunks_->values_in_a_tile())
    return false;
  const std::vector<hsize_t> corner = chunk_corner(to.box);
  scratch.stored.resize(static_cast<std::size_t>(chunks_->values_in_a_tile() * value_bytes_));
  {
    const Hdf5Lock lock;
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(*dataset, corner.data(), &bytes) < 0 ||
        bytes != scratch.stored.size() || !read_stored_chunk(dataset, corner, scratch.stored))
      return false;
  }
  const ArrayLayout layout = chunks_->tile_of(to.box.begin).layout;
  for (const Box& piece : cut_into_pieces(to.box, piece_voxels / 4, layout.order)) {
    scratch.gather(to.part(piece), [&](const Destination& cached) {
      decode_box(*encoding_, &scratch.stored[layout.place_of(piece.begin) * value_bytes_], layout,
                 cached, scratch.decoded);
    });
  }
  return true;
}

void Hdf5Voxels::read_through_library(const Hdf5Id& dataset, const Destination& to,
                                      ReadingScratch& scratch) const {
  std::vector<hsize_t> first;
  std::vector<hsize_t> count;
  const std::vector<Range> ranges = axes_.ranges(to.box);
  for (const Range range : ranges | std::views::reverse) {
    first.push_back(range.begin);
    count.push_back(range.size());
  }
  // The library converts only the types that cannot be decoded here.
  const Encoding encoding = encoding_.value_or(Encoding{.byte_order = std::endian::native});
  // A chunk that was never written, and has no fill value, leaves the buffer as it is.
  scratch.stored.assign(static_cast<std::size_t>(to.box.volume() * encoding.value_bytes()),
                        std::byte{0});
  {
    const Hdf5Lock lock;
    const Hdf5Id type(encoding_ ? H5Dget_type(*dataset) : H5Tcopy(H5T_NATIVE_FLOAT));
    const Hdf5Id in_file(H5Dget_space(*dataset));
    const Hdf5Id in_memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    // The file may have been written anew, and the buffer has room only for the type that it had.
    if (H5Tget_size(*type) != static_cast<std::size_t>(encoding.value_bytes()) ||
        H5Sget_simple_extent_ndims(*in_file) != std::ssize(count) ||
        H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, first.data(), nullptr, count.data(),
                            nullptr) < 0 ||
        H5Dread(*dataset, *type, *in_memory, *in_file, H5P_DEFAULT, scratch.stored.data()) < 0)
      throw hdf5_failure(file_.name());
  }
  decode_box(encoding, scratch.stored.data(), layout_of_part(axes_, to.box), to, scratch.decoded);
}

}  // namespace teravox
