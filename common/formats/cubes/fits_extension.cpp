#include "common/formats/cubes/fits_extension.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/header_cards.hpp"
#include "common/base/text.hpp"
#include "common/formats/fits_layout.hpp"

namespace teravox {
namespace {

constexpr Index longest_header_bytes = Index{100} << 20;
constexpr std::string_view extension_key = "XTENSION";

/// Unlike HeaderCards, this forgives nothing that CFITSIO would stumble on.
std::optional<Index> count_in(std::string_view card, std::string_view key) {
  const std::string start = fmt::format("{:8}=", key);
  if (!card.starts_with(start)) return std::nullopt;
  const std::string_view value = card.substr(0, card.find('/')).substr(start.size());
  if (value.find_first_not_of(" +0123456789") != std::string_view::npos) return std::nullopt;
  return parse_integer(trimmed(value));
}

/// After a fault in these cards, CFITSIO 4.2 goes on with a number of columns that it never set.
std::string fault_of_table(std::string_view cards) {
  constexpr Index most_columns = 999;
  for (const std::string_view key :
       {"BITPIX", "NAXIS", "NAXIS1", "NAXIS2", "PCOUNT", "GCOUNT", "TFIELDS"}) {
    cards.remove_prefix(fits_card_bytes);
    const std::optional<Index> count = count_in(cards.substr(0, fits_card_bytes), key);
    if (!count) return fmt::format("{} is missing, out of order or not a count", key);
    if (key == "TFIELDS" && *count > most_columns)
      return fmt::format("TFIELDS is over {}", most_columns);
  }
  return {};
}

/// CFITSIO divides by the sizes of tiles and blocks, and allocates a whole tile.
std::string fault_of_tiles(const HeaderCards& header) {
  constexpr int most_compressed_axes = 6;
  // A tile may overhang a small image.
  constexpr double always_allowed_voxels = 1 << 28;
  std::vector<std::string> sizes;
  if (header.text("ZCMPTYPE").starts_with("RICE")) sizes.emplace_back("ZVAL1");
  double image_voxels = 1;
  double tile_voxels = 1;
  for (int axis = 0; axis < most_compressed_axes; ++axis) {
    sizes.insert(sizes.end(), {axis_key("ZNAXIS", axis), axis_key("ZTILE", axis)});
    image_voxels *= header.number(axis_key("ZNAXIS", axis)).value_or(1);
    tile_voxels *= header.number(axis_key("ZTILE", axis)).value_or(1);
  }
  // CFITSIO may read any copy of a repeated card.
  for (const std::string_view card : header.cards()) {
    const std::string_view key = HeaderCards::key_of(card);
    if (std::ranges::count(sizes, upper_case(key)) > 0 && HeaderCards(card).integer(key) < 1)
      return fmt::format("{} is not a positive whole number", key);
  }
  if (tile_voxels > greater(image_voxels, always_allowed_voxels))
    return "the ZTILE cards give a tile far larger than the image";
  return {};
}

}  // namespace

std::string read_header(const ReadSome& read_some, Index offset) {
  std::string header;
  std::string block(fits_block_bytes, ' ');
  while (std::ssize(header) < longest_header_bytes &&
         read_some(offset + std::ssize(header), std::as_writable_bytes(std::span(block))) ==
             fits_block_bytes) {
    if (header.empty() && offset > 0 && !block.starts_with(extension_key)) break;
    header += block;
    if (HeaderCards(block).cards().size() * fits_card_bytes < block.size()) return header;
  }
  return {};
}

std::string fault_of_extension(const ReadSome& read_some, Index offset) {
  std::string first_card(fits_card_bytes, ' ');
  read_some(offset, std::as_writable_bytes(std::span(first_card)));
  if (!first_card.starts_with(extension_key)) return {};
  const std::string cards = read_header(read_some, offset);
  if (cards.empty()) return "it has no END card";
  const HeaderCards header(cards);
  if (first_card.find("TABLE") == std::string::npos || header.text(extension_key) == "IMAGE")
    return {};
  const std::string fault = fault_of_table(cards);
  return fault.empty() && !header.text("ZIMAGE").empty() ? fault_of_tiles(header) : fault;
}

}  // namespace teravox
