#include "common/formats/cubes/fits_bytes.hpp"

#include <endian.h>
#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <vector>

#include "common/base/error.hpp"
#include "common/formats/fits_layout.hpp"

namespace teravox {
namespace {

/// Deflate cannot do better than this.
constexpr Index best_gzip_ratio = 1032;
/// About half a second's work.
constexpr Index most_bytes_to_inflate_in_doubt = Index{64} << 20;

std::string_view what_it_is_instead(std::string_view start) {
  if (start.empty()) return "the file is empty; copy it again";
  if (start.starts_with("BZh") || start.starts_with("PK") ||
      start.starts_with("\xfd"
                        "7z") ||
      start.starts_with("\x28\xb5") || start.starts_with("\x1f\x9d")) {
    return "only gzip and FITS tile compression can be read; decompress the file first";
  }
  if (start.starts_with("\x89HDF")) return "HDF5 cannot be read through gzip; gunzip it first";
  return "not a FITS file, since it does not start with SIMPLE, and not HDF5; check that it is the "
         "cube you meant";
}

}  // namespace

void FitsBytes::CloseGzip::operator()(gzFile_s* stream) const { gzclose_r(stream); }

FitsBytes::FitsBytes(const std::string& path, std::string name) : stored_(path, std::move(name)) {
  std::array<char, 8> first{};
  const auto start = [&] {
    return std::string_view(first.data(), static_cast<std::size_t>(read_some(
                                              0, std::as_writable_bytes(std::span(first)))));
  };
  if (start().starts_with("\x1f\x8b")) {
    gzip_.reset(gzopen(file().path().c_str(), "rbe"));
    if (!gzip_)
      throw Error(fmt::format("{}: cannot open the file: {}", this->name(), errno_text()));
    gzbuffer(gzip_.get(), 1U << 17U);
  }
  if (start() != "SIMPLE  ")
    throw Error(fmt::format("{}: {}", this->name(), what_it_is_instead(start())));
}

Index FitsBytes::read_some(Index offset, std::span<std::byte> bytes) {
  return is_gzip() ? read_inflated(offset, bytes) : stored_.read_some(offset, bytes);
}

void FitsBytes::read(Index offset, std::span<std::byte> bytes) {
  if (read_some(offset, bytes) < std::ssize(bytes)) {
    throw Error(fmt::format("{}: the file is truncated: it ends before byte {}; copy it again",
                            name(), offset + std::ssize(bytes)));
  }
}

bool FitsBytes::seems_to_end_within(Range lengths) {
  return lengths.contains(is_gzip() ? stated_length(lengths.begin) : stored_.bytes());
}

void FitsBytes::require_length(Index bytes) {
  if (is_gzip()) {
    // Where a file was cut, its last bytes are noise, which hardly ever passes for a FITS length.
    const Index stated = stated_length(bytes);
    const auto is_possible = [this](Index some) {
      return some / best_gzip_ratio <= stored_.bytes();
    };
    if ((stated % fits_block_bytes == 0 || stated == bytes) && is_possible(stated)) return;
    if (bytes > most_bytes_to_inflate_in_doubt &&
        !(is_possible(bytes) && may_have_several_members()))
      throw Error(
          fmt::format("{}: the file is truncated: its header calls for {} bytes, and its {} bytes "
                      "of gzip do not "
                      "end with such a length; copy it again, or if gzip -t accepts it, gunzip it",
                      name(), bytes, stored_.bytes()));
  }
  if (length() >= bytes) return;
  throw Error(fmt::format(
      "{}: the file is truncated: its header calls for {} bytes, and it has {}{}; copy it again",
      name(), bytes, length(), is_gzip() ? " once inflated" : ""));
}

Index FitsBytes::verify_to_end() {
  const Index found = length();
  if (ends_abruptly_)
    throw Error(fmt::format("{}: the gzip stream is truncated after {} bytes; copy the file again",
                            name(), found));
  return found;
}

Index FitsBytes::length() {
  if (!is_gzip()) return stored_.bytes();
  if (!inflated_length_) {
    std::vector<std::byte> scrap(std::size_t{1} << 18U);
    Index done = gztell(gzip_.get());
    while (const Index more = read_inflated(done, scrap)) done += more;
    inflated_length_ = done;
  }
  return *inflated_length_;
}

Index FitsBytes::read_inflated(Index offset, std::span<std::byte> bytes) {
  const bool placed = gzseek(gzip_.get(), offset, SEEK_SET) == offset;
  const auto done =
      static_cast<Index>(placed ? gzfread(bytes.data(), 1, bytes.size(), gzip_.get()) : 0);
  int status = Z_OK;
  gzerror(gzip_.get(), &status);
  ends_abruptly_ = ends_abruptly_ || status == Z_BUF_ERROR;
  if (placed && (status == Z_OK || status == Z_BUF_ERROR)) return done;
  throw Error(name() + ": the gzip stream is damaged; copy the file again");
}

Index FitsBytes::stated_length(Index least) {
  std::uint32_t modulo_32_bits = 0;
  stored_.read_some(stored_.bytes() - 4, std::as_writable_bytes(std::span(&modulo_32_bits, 1)));
  return least + static_cast<std::uint32_t>(le32toh(modulo_32_bits) - least);
}

/// If so, only the last member's length is stated. bgzip and its kind flag an extra field.
bool FitsBytes::may_have_several_members() {
  std::uint8_t flags = 0;
  stored_.read_some(3, std::as_writable_bytes(std::span(&flags, 1)));
  return (flags & 4U) != 0;
}

}  // namespace teravox
