// The reader of MIRIAD images: a folder with the items `header`, `image` and perhaps `mask`.

#include <endian.h>
#include <fmt/format.h>

#include <cstring>
#include <numeric>

#include "common/formats/cubes/miriad_header.hpp"
#include "common/formats/cubes/readers.hpp"
#include "common/host/read_ahead.hpp"

namespace teravox {
namespace {

constexpr Index miriad_word_bytes = 4;
constexpr Index miriad_mask_bits = 31;  ///< A word of a mask has this many.

/// Gives a mask as if its bits followed each other without a gap. `source` starts at its first
/// word.
void read_miriad_mask(const ByteSource& source, Index all_words, Index offset,
                      std::span<std::byte> bytes) {
  const Index first_word = 8 * offset / miriad_mask_bits;
  const Index end_word = ceil_div(8 * (offset + std::ssize(bytes)), miriad_mask_bits);
  // The packing below may run two words past the last that is wanted.
  std::vector<std::uint32_t> words(static_cast<std::size_t>(end_word - first_word + 3));
  source(first_word * miriad_word_bytes,
         std::as_writable_bytes(std::span(words).first(lesser(end_word, all_words) - first_word)));
  auto next = words.begin();
  const auto take = [&next] { return std::uint64_t{be32toh(*next++) & 0x7fffffffU}; };
  const auto skipped = static_cast<unsigned>(8 * offset % miriad_mask_bits);
  std::uint64_t held = take() >> skipped;
  unsigned count = miriad_mask_bits - skipped;
  for (std::size_t at = 0; at < bytes.size(); at += 4, held >>= 32U, count -= 32) {
    for (; count < 32; count += miriad_mask_bits) held |= take() << count;
    const std::uint32_t packed = htole32(static_cast<std::uint32_t>(held));
    if (at + 4 <= bytes.size()) {
      std::memcpy(&bytes[at], &packed, 4);
    } else {
      std::memcpy(&bytes[at], &packed, bytes.size() - at);
    }
  }
}

class MiriadReader final : public DescribedReader {
 public:
  explicit MiriadReader(const CubeOrigin& origin)
      : DescribedReader(origin), header_(open_item("header")), items_(header_) {
    check_dataset();
    const std::vector<Index> lengths = items_.lengths();
    check_lengths(lengths);
    const Index values = std::reduce(lengths.begin(), lengths.end(), Index{1}, std::multiplies());
    const Item image = checked_item("image", 4, values);
    voxels_ = {bytes_of(*image.file), image.first_byte, {}};
    ahead_.emplace(image.file->descriptor());
    if (items_.place_of("mask") || has_item("mask")) {
      const Index words = ceil_div(values, miriad_mask_bits);
      const Item mask = checked_item("mask", 2, words);
      mask_ = [source = bytes_of(*mask.file, mask.first_byte), words](Index offset,
                                                                      std::span<std::byte> bytes) {
        read_miriad_mask(source, words, offset, bytes);
      };
    }
    adopt(describe_miriad(items_));
    layout_ = layout_of(axes());
  }

  [[nodiscard]] std::string format() const override { return "miriad"; }
  CubeMetadata metadata() override {
    CubeMetadata cube = DescribedReader::metadata();
    warn_of_scaled_cells(items_, cube);
    return cube;
  }
  Index voxel_bytes() override { return miriad_word_bytes; }
  void expect(const Box& box) override {
    ahead_->expect(box, voxels_.first_byte + layout_.first * miriad_word_bytes,
                   miriad_word_bytes * layout_.strides);
  }
  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) override {
    pieces_.read(cut_into_pieces(box, piece_voxels, layout_.order), {box, first, strides}, pool,
                 [this](const Destination& piece, ReadingScratch& scratch) {
                   voxels_.read(layout_, piece, scratch);
                   if (mask_) apply_stored_mask(mask_, layout_, piece, scratch);
                 });
  }

 private:
  struct Item {
    const StoredFile* file;
    Index first_byte;  ///< This is past the item's type.
  };

  /// Finds an item of so many words of one type. A small one lies in the header.
  Item checked_item(const std::string& item, std::uint32_t type, Index words) {
    const std::optional<Range> inside = items_.place_of(item);
    const StoredFile& file = inside ? header_ : open_item(item);
    const Range place = inside.value_or(Range{0, file.bytes()});
    const Index bytes = (1 + words) * miriad_word_bytes;
    if (place.size() < bytes)
      throw refusal(fmt::format(
          "its {} is truncated: the header calls for {} bytes, and there are {}; copy it again",
          item, bytes, place.size()));
    std::uint32_t stated = 0;
    file.read(place.begin, std::as_writable_bytes(std::span(&stated, 1)));
    if (be32toh(stated) != type)
      throw refusal(fmt::format("its {} has the type {}, and not {}; copy it again", item,
                                be32toh(stated), type));
    return {&file, place.begin + miriad_word_bytes};
  }

  const StoredFile& header_;
  MiriadItems items_;
  StoredArray voxels_;
  ByteSource mask_;
  ArrayLayout layout_;
  PieceReader pieces_;
  std::optional<ReadAhead> ahead_;
};

}  // namespace

std::unique_ptr<CubeReader> open_miriad(const CubeOrigin& origin) {
  return std::make_unique<MiriadReader>(origin);
}

}  // namespace teravox
