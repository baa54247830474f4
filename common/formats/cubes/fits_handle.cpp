#include "common/formats/cubes/fits_handle.hpp"

#include <fitsio.h>
#include <fmt/format.h>

#include <array>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/fits_extension.hpp"
#include "common/formats/fits_layout.hpp"

// Declared only in CFITSIO's private header.
extern "C" int fits_init_randoms();

namespace teravox {

struct FitsHandle::File {
  fitsfile* fits = nullptr;
};

FitsHandle::FitsHandle(const Descriptor& file, std::string name)
    : name_(std::move(name)), descriptor_(file.number()), file_(std::make_unique<File>()) {
  // CFITSIO makes its table for undoing dither on first use, and other threads read it half made.
  static const int initialised = fits_init_cfitsio() != 0 ? MEMORY_ALLOCATION : fits_init_randoms();
  int status = initialised;
  check(fits_open_diskfile(&file_->fits, file.path().c_str(), READONLY, &status),
        "read the first header, which is damaged or cut short");
}

FitsHandle::~FitsHandle() {
  int status = 0;
  fits_close_file(file_->fits, &status);  // Nothing was written, so nothing can be lost.
}

bool FitsHandle::enter(int hdu) {
  int status = 0;
  return fits_movabs_hdu(file_->fits, hdu + 1, nullptr, &status) == 0;
}

bool FitsHandle::enter_next_unchecked() {
  int status = 0;
  LONGLONG offset = 0;
  if (!damage_.empty() || !enter(checked_hdus_ - 1) ||
      fits_get_hduaddrll(file_->fits, nullptr, nullptr, &offset, &status) != 0)
    return false;
  const auto read_some = [this](Index at, std::span<std::byte> bytes) -> Index {
    return ::pread(descriptor_, bytes.data(), bytes.size(), at);
  };
  if (const std::string fault = fault_of_extension(read_some, offset); !fault.empty()) {
    damage_ =
        fmt::format("the header of HDU {} is damaged or cut short ({})", checked_hdus_, fault);
    return false;
  }
  if (!enter(checked_hdus_)) return false;
  ++checked_hdus_;
  return true;
}

bool FitsHandle::move_to(int hdu) {
  while (checked_hdus_ <= hdu) {
    if (!enter_next_unchecked()) return false;
  }
  return enter(hdu);
}

bool FitsHandle::move_to(const std::string& name, int version) {
  for (int hdu = 1; move_to(hdu); ++hdu) {
    if (keyword("XTENSION").ends_with("TABLE") &&
        upper_case(keyword("EXTNAME")) == upper_case(name) &&
        parse_integer(keyword("EXTVER")).value_or(1) == version)
      return true;
  }
  return false;
}

std::vector<Index> FitsHandle::image_axes() {
  int status = 0;
  int type = 0;
  check(fits_get_hdu_type(file_->fits, &type, &status), "read a header");
  if (type != IMAGE_HDU) return {};
  int count = 0;
  check(fits_get_img_dim(file_->fits, &count, &status), "read NAXIS");
  std::vector<LONGLONG> lengths(static_cast<std::size_t>(count));
  check(fits_get_img_sizell(file_->fits, count, lengths.data(), &status), "read the image's size");
  for (const LONGLONG length : lengths) {
    if (length <= 0) return {};
  }
  return {lengths.begin(), lengths.end()};
}

bool FitsHandle::is_tile_compressed() {
  int status = 0;
  const bool compressed = fits_is_compressed_image(file_->fits, &status) != 0;
  check(status, "read a header");
  return compressed;
}

HeaderCards FitsHandle::stored_header() {
  int status = 0;
  int count = 0;
  char* cards = nullptr;
  fits_hdr2str(file_->fits, 0, nullptr, 0, &cards, &count, &status);
  const std::unique_ptr<char, void (*)(char*)> owner(cards, [](char* text) {
    int ignored = 0;
    fits_free_memory(text, &ignored);
  });
  check(status, "read the header");
  return HeaderCards(cards);
}

HeaderCards FitsHandle::header() {
  // fits_convert_hdr2str would do this conversion, but allocates the whole image to do it.
  HeaderCards header = stored_header();
  if (!is_tile_compressed()) return header;
  const std::vector<Index> lengths = image_axes();
  header.set_integer("BITPIX", header.integer("ZBITPIX").value_or(0));
  header.set_integer("NAXIS", std::ssize(lengths));
  for (int axis = 0; axis < std::ssize(lengths); ++axis)
    header.set_integer(axis_key("NAXIS", axis), lengths[axis]);
  return header;
}

std::string FitsHandle::keyword(const std::string& key) {
  int status = 0;
  std::array<char, FLEN_CARD> card{};
  if (fits_read_card(file_->fits, key.c_str(), card.data(), &status) == KEY_NO_EXIST) return {};
  check(status, "read a header");
  return HeaderCards(card.data()).text(key);
}

Range FitsHandle::data_bytes() {
  int status = 0;
  LONGLONG begin = 0;
  check(fits_get_hduaddrll(file_->fits, nullptr, &begin, nullptr, &status), "find the data");
  return {begin, begin + data_length(stored_header())};
}

std::string FitsHandle::compressed_tile(Index row, Index most_bytes) {
  const int column = column_number("COMPRESSED_DATA");
  int status = 0;
  LONGLONG length = 0;
  fits_read_descriptll(file_->fits, column, row + 1, &length, nullptr, &status);
  std::string bytes(static_cast<std::size_t>(clamped<Index>(length, 0, most_bytes)), '\0');
  check(fits_read_col(file_->fits, TBYTE, column, row + 1, 1, std::ssize(bytes), nullptr,
                      bytes.data(), nullptr, &status),
        "decompress the image");
  return bytes;
}

void FitsHandle::read_compressed(const std::vector<Range>& ranges, float* values) {
  std::vector<long> first;
  std::vector<long> last;
  for (const Range range : ranges) {
    first.push_back(range.begin + 1);
    last.push_back(range.end);
  }
  std::vector<long> steps(ranges.size(), 1);
  // Floats stored losslessly hold their own NaNs, and CFITSIO's search for nulls would turn their
  // subnormals into zeros. A null value of zero switches that search off.
  const bool lossless = keyword("ZBITPIX").starts_with('-') && keyword("ZSCALE").empty() &&
                        column_number("ZSCALE") == 0;
  float null = lossless ? 0 : blank;
  int any_null = 0;
  int status = 0;
  check(fits_read_subset(file_->fits, TFLOAT, first.data(), last.data(), steps.data(), &null,
                         values, &any_null, &status),
        "decompress the image");
}

std::optional<FitsHandle::Column> FitsHandle::column(const std::string& name) {
  const int number = column_number(name);
  if (number == 0) return std::nullopt;
  int status = 0;
  LONGLONG rows = 0;
  check(fits_get_num_rowsll(file_->fits, &rows, &status), "read a table");
  Column column{{}, keyword(fmt::format("TUNIT{}", number))};
  for (LONGLONG row = 1; row <= rows; ++row) {
    check(fits_read_col(file_->fits, TDOUBLE, number, row, 1, 1, nullptr,
                        &column.values.emplace_back(), nullptr, &status),
          "read a table");
  }
  return column;
}

std::optional<FitsHandle::Array> FitsHandle::array(const std::string& name) {
  constexpr double most_elements = 1 << 24;
  const int number = column_number(name);
  int status = 0;
  int count = 0;
  std::array<LONGLONG, 10> lengths{};
  if (fits_read_tdimll(file_->fits, number, lengths.size(), &count, lengths.data(), &status) != 0 ||
      count > std::ssize(lengths))
    return std::nullopt;
  Array found{{lengths.begin(), lengths.begin() + count}, {}};
  double size = 1;
  for (const Index length : found.shape) size *= static_cast<double>(length);
  if (size < 1 || size > most_elements) return std::nullopt;
  found.values.resize(static_cast<std::size_t>(size));
  fits_read_col(file_->fits, TDOUBLE, number, 1, 1, std::ssize(found.values), nullptr,
                found.values.data(), nullptr, &status);
  return status == 0 ? std::optional(found) : std::nullopt;
}

void FitsHandle::check(int status, const char* action) const {
  if (status == 0) return;
  std::array<char, FLEN_STATUS> cause{};
  fits_get_errstatus(status, cause.data());
  throw Error(fmt::format("{}: cannot {} ({}); check the file with fitsverify, or copy it again",
                          name_, action, cause.data()));
}

int FitsHandle::column_number(const std::string& name) {
  int status = 0;
  int number = 0;
  std::string pattern = name;
  return fits_get_colnum(file_->fits, CASEINSEN, pattern.data(), &number, &status) == 0 ? number
                                                                                        : 0;
}

}  // namespace teravox
