#include "common/formats/cubes/fits_skeleton.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "common/astro/header_cards.hpp"
#include "common/base/error.hpp"
#include "common/formats/fits_layout.hpp"

namespace teravox {
namespace {

constexpr Index longest_header_bytes = Index{100} << 20;
constexpr Index largest_table_bytes = Index{256} << 20;

/// Empty where no HDU starts at this offset.
std::string read_header(FitsBytes& source, Index offset) {
  std::string header;
  std::string block(fits_block_bytes, ' ');
  while (std::ssize(header) < longest_header_bytes &&
         source.read_some(offset + std::ssize(header), std::as_writable_bytes(std::span(block))) ==
             fits_block_bytes) {
    if (header.empty() && offset > 0 && !block.starts_with("XTENSION")) break;
    header += block;
    if (HeaderCards(block).cards().size() * fits_card_bytes < block.size()) return header;
  }
  return {};
}

}  // namespace

Descriptor make_skeleton(FitsBytes& source, std::optional<Index> last_hdu) {
  if (!source.is_gzip() && source.identity().bytes % fits_block_bytes == 0) return {};
  Descriptor skeleton(memfd_create("teravox-skeleton", MFD_CLOEXEC));
  const auto check = [&](bool done) {
    if (!done)
      throw Error(fmt::format("{}: cannot hold the headers: {}", source.name(), errno_text()));
  };
  const auto put = [&](Index offset, const std::string& bytes) {
    check(::pwrite(skeleton.number(), bytes.data(), bytes.size(), offset) == std::ssize(bytes));
  };
  check(skeleton.is_open());

  for (Index hdu = 0, offset = 0; hdu <= last_hdu.value_or(hdu); ++hdu) {
    const std::string cards = read_header(source, offset);
    if (cards.empty()) break;
    put(offset, cards);
    const HeaderCards header(cards);
    const Index data = offset + std::ssize(cards);
    const Index length = data_length(header);
    if (source.is_gzip() && !last_hdu) source.require_length(data + length);
    const bool is_table = offset > 0 && header.text("XTENSION") != "IMAGE";
    // A table that is cut short must not be made up with zeros.
    if (is_table && !source.is_gzip() && data + length > source.identity().bytes) break;
    offset = data + padded_to_blocks(length);
    check(::ftruncate(skeleton.number(), offset) == 0);

    if (is_table && length <= largest_table_bytes) {
      std::string table(static_cast<std::size_t>(length), '\0');
      source.read(data, std::as_writable_bytes(std::span(table)));
      put(data, table);
    } else if (is_table && header.text("ZIMAGE") == "T") {
      throw Error(fmt::format("{}: a compressed image this large cannot be read {}", source.name(),
                              source.is_gzip() ? "inside gzip; gunzip the file first"
                                               : "without its final padding; copy the file again"));
    }
    if (source.seems_to_end_within({data + length, offset + 1})) break;
  }
  return skeleton;
}

}  // namespace teravox
