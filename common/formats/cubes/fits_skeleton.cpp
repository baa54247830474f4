#include "common/formats/cubes/fits_skeleton.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "common/astro/header_cards.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/fits_extension.hpp"
#include "common/formats/fits_layout.hpp"
#include "common/host/nameless_file.hpp"

namespace teravox {
namespace {

constexpr Index largest_table_bytes = Index{256} << 20;

/// Other tables, such as a catalogue after the cube, are never read.
bool is_needed(const HeaderCards& table) {
  return table.text("ZIMAGE") == "T" || upper_case(table.text("EXTNAME")) == "BEAMS" ||
         table.integer("NAXIS2") == 1;
}

/// Returns false as soon as more than `most_bytes` would be written.
bool fill_skeleton(const Descriptor& skeleton, FitsBytes& source, std::optional<Index> last_hdu,
                   Index most_bytes) {
  const auto check = [&](bool done) {
    if (!done)
      throw Error(
          fmt::format("{}: cannot hold its headers and tables: {}; set TMPDIR to a larger disk, or "
                      "gunzip the file",
                      source.name(), errno_text()));
  };
  const auto put = [&](Index offset, const std::string& bytes) {
    check(::pwrite(skeleton.number(), bytes.data(), bytes.size(), offset) == std::ssize(bytes));
  };
  check(skeleton.is_open());

  for (Index hdu = 0, offset = 0; hdu <= last_hdu.value_or(hdu); ++hdu) {
    const std::string cards = read_header(std::bind_front(&FitsBytes::read_some, &source), offset);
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

    const bool is_copied = is_table && length <= largest_table_bytes && is_needed(header);
    most_bytes -= std::ssize(cards) + (is_copied ? length : 0);
    if (most_bytes < 0) return false;
    if (is_copied) {
      constexpr Index piece_bytes = 1 << 20;
      for (Index done = 0; done < length; done += piece_bytes) {
        std::string piece(static_cast<std::size_t>(lesser(piece_bytes, length - done)), '\0');
        source.read(data + done, std::as_writable_bytes(std::span(piece)));
        put(data + done, piece);
      }
    } else if (is_table && header.text("ZIMAGE") == "T") {
      throw Error(fmt::format("{}: a compressed image this large cannot be read {}", source.name(),
                              source.is_gzip() ? "inside gzip; gunzip the file first"
                                               : "without its final padding; copy the file again"));
    }
    if (source.seems_to_end_within({data + length, offset + 1})) break;
  }
  return true;
}

}  // namespace

Descriptor make_skeleton(FitsBytes& source, std::optional<Index> last_hdu) {
  if (!source.is_gzip() && source.identity().bytes % fits_block_bytes == 0) return {};
  // Every client makes its own, so only a small one may take memory.
  Descriptor skeleton(memfd_create("teravox-skeleton", MFD_CLOEXEC));
  if (fill_skeleton(skeleton, source, last_hdu, Index{4} << 20)) return skeleton;
  skeleton = nameless_file();
  if (fill_skeleton(skeleton, source, last_hdu, 4 * largest_table_bytes)) return skeleton;
  throw Error(source.name() +
              ": its headers and tables take over 1 GB; gunzip the file, or copy it again");
}

}  // namespace teravox
