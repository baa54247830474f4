#include "common/fits/gzip_skeleton.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/files/fits_header.hpp"

namespace teravox {
namespace {

constexpr Index longest_header_bytes = Index{100} << 20;
constexpr Index largest_table_bytes = Index{256} << 20;

/// Empty where no HDU starts at this offset.
std::string read_header(ByteSource& source, Index offset) {
  std::string header;
  std::string block(fits_block_bytes, ' ');
  while (std::ssize(header) < longest_header_bytes &&
         source.read_some(offset + std::ssize(header), std::as_writable_bytes(std::span(block))) ==
             fits_block_bytes) {
    if (header.empty() && offset > 0 && !block.starts_with("XTENSION")) break;
    header += block;
    if (FitsHeader(block).cards().size() * fits_card_bytes < block.size()) return header;
  }
  return {};
}

Index data_length(const FitsHeader& header) {
  const Index axes = std::clamp<Index>(header.integer("NAXIS").value_or(0), 0, 999);
  double values = axes > 0 ? 1 : 0;
  for (int axis = 0; axis < axes; ++axis)
    values *= header.number(axis_key("NAXIS", axis)).value_or(0);
  const double bytes = std::abs(header.number("BITPIX").value_or(8)) / 8 *
                       header.number("GCOUNT").value_or(1) *
                       (values + header.number("PCOUNT").value_or(0));
  return static_cast<Index>(clamped(bytes, 0.0, 0x1p60));
}

bool refers_to_tables(const FitsHeader& header) {
  return header.text("CASAMBM") == "T" ||
         std::ranges::any_of(header.cards(), [](const std::string& card) {
           return card.starts_with("CTYPE") && card.find("-TAB") != std::string::npos;
         });
}

}  // namespace

Descriptor make_skeleton(ByteSource& source, bool stop_at_cube) {
  Descriptor skeleton(memfd_create("teravox-skeleton", MFD_CLOEXEC));
  const auto check = [&](bool done) {
    if (!done)
      throw Error(fmt::format("{}: cannot hold the headers: {}", source.name(), errno_text()));
  };
  const auto put = [&](Index offset, const std::string& bytes) {
    check(::pwrite(skeleton.number(), bytes.data(), bytes.size(), offset) == std::ssize(bytes));
  };
  check(skeleton.is_open());

  Index offset = 0;
  for (std::string cards = read_header(source, 0); !cards.empty();
       cards = read_header(source, offset)) {
    put(offset, cards);
    const FitsHeader header(cards);
    const Index data = offset + std::ssize(cards);
    const Index length = data_length(header);
    const bool is_image = offset == 0 || header.text("XTENSION") == "IMAGE";
    offset = data + padded_to_blocks(length);
    check(::ftruncate(skeleton.number(), offset) == 0);

    if (!is_image && length > largest_table_bytes) {
      throw Error(
          fmt::format("{}: a table or compressed image this large cannot be read inside gzip; "
                      "gunzip the file first",
                      source.name()));
    }
    if (!is_image) {
      std::string table(static_cast<std::size_t>(length), '\0');
      source.read(data, std::as_writable_bytes(std::span(table)));
      put(data, table);
    } else if (stop_at_cube && length > 0 && header.integer("NAXIS") >= 3) {
      if (!refers_to_tables(header)) break;
      stop_at_cube = false;
    }
  }
  return skeleton;
}

}  // namespace teravox
