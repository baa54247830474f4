// Binary and ASCII FITS tables as a stream. CFITSIO would inflate a gzipped one whole.
#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "common/base/text.hpp"
#include "common/formats/catalogues/column_roles.hpp"
#include "common/formats/catalogues/ecsv_header.hpp"
#include "common/formats/catalogues/table_reader.hpp"
#include "common/formats/fits_layout.hpp"

namespace teravox {
namespace {

constexpr Index longest_row = Index{1} << 24;

/// A column's place in a row, and how it is stored.
struct Storage {
  char letter = 'A';
  Index offset = 0;
  Index bytes = 0;
  double scale = 1;
  double zero = 0;
  std::string null;
  std::optional<Index> null_number;
  bool is_written_out = false;  ///< A number in an ASCII table.
  Index implied_decimals = 0;
};

class FitsTable final : public TableReader {
 public:
  FitsTable(ByteStream stream, const KeyFinder& find_keys) : stream_(std::move(stream)) {
    std::vector<Field> first_table;
    for (int hdu = 0; const std::optional<HeaderCards> header = read_header(hdu); ++hdu) {
      if (hdu == 0) primary_ = *header;
      const std::string kind = header->text("XTENSION");
      if (kind == "BINTABLE" || kind == "TABLE") {
        describe(*header, kind == "TABLE");
        format = fmt::format("FITS table, HDU {}", hdu);
        if (!find_keys(fields).empty()) return;
        if (first_table.empty()) first_table = fields;
      }
      if (!stream_.skip(padded_to_blocks(data_bytes(*header)))) break;
    }
    if (first_table.empty()) throw stream_.error("this FITS file holds no table");
    fields = first_table;
    rows_ = 0;
  }

  bool next() override {
    if (row_number_ == rows_) {
      // Only the end of a gzip file says whether any of it was damaged.
      stream_.skip(std::numeric_limits<Index>::max());
      return false;
    }
    const std::string_view bytes = stream_.peek(static_cast<std::size_t>(row_bytes_));
    if (std::ssize(bytes) < row_bytes_)
      throw stream_.error(fmt::format(
          "the file is cut short: it has {} of its {} rows; fetch it again", row_number_, rows_));
    binary_row_ = bytes.data();
    stream_.consume(static_cast<std::size_t>(row_bytes_));
    ++row_number_;
    return true;
  }

  [[nodiscard]] TableValue cell(int column) const override {
    const Storage& storage = storage_[column];
    if (fields[column].kind == Field::Kind::array) return {};
    if (has_plain_doubles(column)) return plain_double(column);
    TableValue value = fields[column].kind == Field::Kind::text || storage.is_written_out
                           ? text_value(storage)
                           : decode_number(storage.letter, binary_row_ + storage.offset);
    const Index* const whole = std::get_if<Index>(&value);
    if (whole != nullptr && *whole == storage.null_number) return {};
    if (storage.scale == 1 && storage.zero == 0) return value;

    // Unsigned integers are stored with an offset.
    if (whole != nullptr && storage.scale == 1 && storage.zero == 0x1p63) {
      digits_ = fmt::to_string(same_bits<std::uint64_t>(*whole) ^ (std::uint64_t{1} << 63U));
      return digits_;
    }
    return std::visit(
        [&]<class T>(T stored) -> TableValue {
          if constexpr (std::is_arithmetic_v<T>) {
            return storage.zero + storage.scale * static_cast<double>(stored);
          } else {
            return stored;
          }
        },
        value);
  }

 private:
  [[nodiscard]] TableValue text_value(const Storage& storage) const {
    std::string_view text(binary_row_ + storage.offset, static_cast<std::size_t>(storage.bytes));
    text = trimmed(text.substr(0, text.find('\0')));
    if (text.empty() || text == storage.null) return {};
    if (!storage.is_written_out) return text;
    if (const auto whole = parse_integer(text))
      return storage.implied_decimals == 0 ? TableValue(*whole)
                                           : TableValue(static_cast<double>(*whole) /
                                                        std::pow(10.0, storage.implied_decimals));
    const auto number = parse_fits_number(text);
    return number ? TableValue(*number) : TableValue(text);
  }

  /// astropy breaks a long line after 70 letters, and marks that with a backslash.
  void add_yaml_line(std::string_view text) {
    if (sky_columns_yaml_.empty()) sky_columns_yaml_ = "\n";
    if (text[70] == '\\') {
      sky_columns_yaml_ += text.substr(0, 70);
    } else {
      sky_columns_yaml_.append(text.substr(0, text.find_last_not_of(' ') + 1)) += '\n';
    }
  }

  std::optional<HeaderCards> read_header(int hdu) {
    constexpr std::size_t block = fits_block_bytes;
    // History is dropped as it comes, so that a header of any length takes little memory.
    constexpr std::size_t most_kept_bytes = 50'000 * fits_card_bytes;
    std::string cards;
    sky_columns_yaml_.clear();
    bool is_in_yaml = false;
    for (int blocks = 0;
         blocks < 20'000 && cards.size() + sky_columns_yaml_.size() < most_kept_bytes; ++blocks) {
      const std::string_view next = stream_.peek(block).substr(0, block);
      if (hdu > 0 && blocks == 0 && !next.starts_with("XTENSION")) return std::nullopt;
      if (next.size() < block) break;
      stream_.consume(block);
      for (std::size_t at = 0; at < block; at += fits_card_bytes) {
        const std::string_view card = next.substr(at, fits_card_bytes);
        if (card.starts_with("END     ")) return HeaderCards(cards);
        if (card[8] == '=' || card.starts_with("CONTINUE")) cards += card;
        if (card.starts_with("COMMENT --END-ASTROPY")) is_in_yaml = false;
        if (is_in_yaml && card.starts_with("COMMENT ")) add_yaml_line(card.substr(8));
        if (card.starts_with("COMMENT --BEGIN-ASTROPY")) is_in_yaml = true;
      }
    }
    throw stream_.error(
        fmt::format("the header of HDU {} has no end; the file is damaged or cut short", hdu));
  }

  [[nodiscard]] Index count_in(const HeaderCards& header, const std::string& key,
                               Index most) const {
    const Index count = header.integer(key).value_or(-1);
    if (count < 0 || count > most)
      throw stream_.error(fmt::format("{} is missing or impossible; the file is damaged", key));
    return count;
  }

  [[nodiscard]] Index data_bytes(const HeaderCards& header) const {
    for (int axis = 0; axis < count_in(header, "NAXIS", 999); ++axis)
      static_cast<void>(count_in(header, axis_key("NAXIS", axis), Index{1} << 50));
    const Index bytes = data_length(header);
    if (bytes >= Index{1} << 50 || header.number("PCOUNT").value_or(0) < 0)
      throw stream_.error("a header claims an impossible size; the file is damaged");
    return bytes;
  }

  /// The system and equinox of the column, else of the table, else of the primary header.
  [[nodiscard]] std::string frame_of(const HeaderCards& header, int column) const {
    for (const HeaderCards* cards : {&header, &primary_}) {
      std::string system;
      for (const std::string& key :
           {axis_key("RADE", column), std::string("RADESYS"), std::string("RADECSYS")})
        system = system.empty() ? cards->text(key) : system;
      std::string equinox;
      for (const std::string& key : {axis_key("EQUI", column), std::string("EQUINOX")})
        equinox = equinox.empty() ? cards->text(key) : equinox;
      // Old files give the equinox as EPOCH. In newer ones that is when the positions were
      // measured.
      const double epoch = cards->number("EPOCH").value_or(0);
      if (equinox.empty() && (system.empty() || system.starts_with("FK4")) &&
          (epoch == 1950 || epoch == 1900 || epoch == 1875))
        equinox = cards->text("EPOCH");
      if (!system.empty() || !equinox.empty())
        return std::string(trimmed(system.append(" ").append(equinox)));
    }
    return "";
  }

  /// A column whose name says nothing may have a type, or the table may name its system.
  static void describe_longitude(const HeaderCards& header, int column, Field& field) {
    static const std::map<std::string, const char*> ucds{
        {"RA--", "pos.eq.ra"},        {"DEC-", "pos.eq.dec"},       {"GLON", "pos.galactic.lon"},
        {"GLAT", "pos.galactic.lat"}, {"ELON", "pos.ecliptic.lon"}, {"ELAT", "pos.ecliptic.lat"}};
    const auto ucd = ucds.find((header.text(axis_key("TCTYP", column)) + "--").substr(0, 4));
    // With a step, the column holds pixels and not angles.
    if (ucd != ucds.end() && field.ucd.empty() &&
        header.number(axis_key("TCDLT", column)).value_or(1) == 1)
      field.ucd = ucd->second;
    if (match_role({field}, 0, Role::ra).rank > 0 || match_role({field}, 0, Role::dec).rank > 0)
      return;
    const std::string system = upper_case(header.text("COORDSYS"));
    if (system == "G" || system.starts_with("GAL")) field.frame = "GALACTIC";
    if (system == "E" || system.starts_with("ECL")) field.frame = "ECLIPTIC";
  }

  [[nodiscard]] Storage storage_of(const HeaderCards& header, int column, bool is_ascii,
                                   Index offset, Field& field) const {
    static const std::map<char, Index> bits{{'L', 8},   {'X', 1},  {'B', 8},  {'I', 16}, {'J', 32},
                                            {'K', 64},  {'A', 8},  {'E', 32}, {'D', 64}, {'C', 64},
                                            {'M', 128}, {'P', 64}, {'Q', 128}};
    const std::string key = axis_key("TFORM", column);
    const std::string form = upper_case(trimmed(header.text(key)));
    const std::size_t letter = form.find_first_not_of("0123456789");
    if (letter == std::string::npos || (!is_ascii && !bits.contains(form[letter])))
      throw stream_.error(fmt::format("{} is '{}', which FITS does not define", key, form));

    const std::string null_key = axis_key("TNULL", column);
    Storage storage{form[letter],
                    offset,
                    0,
                    header.number(axis_key("TSCAL", column)).value_or(1),
                    header.number(axis_key("TZERO", column)).value_or(0),
                    is_ascii ? std::string(trimmed(header.text(null_key))) : "",
                    is_ascii ? std::nullopt : header.integer(null_key)};
    field.kind =
        storage.letter == 'A' || storage.letter == 'L' ? Field::Kind::text : Field::Kind::number;
    if (is_ascii) {
      const auto sizes = split(std::string_view(form).substr(letter + 1), '.');
      storage.offset = count_in(header, axis_key("TBCOL", column), longest_row) - 1;
      storage.bytes = clamped<Index>(parse_integer(sizes.front()).value_or(0), 0, longest_row);
      storage.is_written_out = field.kind == Field::Kind::number;
      storage.implied_decimals = sizes.size() > 1 ? parse_integer(sizes[1]).value_or(0) : 0;
      return storage;
    }
    const Index repeat =
        letter == 0 ? 1
                    : lesser(8 * longest_row + 8,
                             parse_integer(form.substr(0, letter)).value_or(8 * longest_row + 8));
    storage.bytes = ceil_div(repeat * bits.at(storage.letter), 8);
    if (storage.letter != 'A' &&
        (repeat != 1 || std::string_view("XCMPQ").find(storage.letter) != std::string_view::npos))
      field.kind = Field::Kind::array;
    return storage;
  }

  void describe(const HeaderCards& header, bool is_ascii) {
    row_bytes_ = count_in(header, "NAXIS1", longest_row);
    rows_ = count_in(header, "NAXIS2", Index{1} << 50);
    fields.clear();
    storage_.clear();
    double_offsets_.clear();
    Index offset = 0;
    for (int column = 0; column < count_in(header, "TFIELDS", 999); ++column) {
      Field field{header.text(axis_key("TTYPE", column)), header.text(axis_key("TUNIT", column)),
                  header.text(axis_key("TUCD", column))};
      field.frame = frame_of(header, column);
      describe_longitude(header, column, field);
      storage_.push_back(storage_of(header, column, is_ascii, offset, field));
      fields.push_back(field);
      const Storage& storage = storage_.back();
      const bool is_plain = !is_ascii && field.kind == Field::Kind::number &&
                            storage.letter == 'D' && storage.scale == 1 && storage.zero == 0;
      double_offsets_.push_back(is_plain ? storage.offset : -1);
      offset = storage.offset + storage.bytes;
      if (storage.offset < 0 || offset > row_bytes_)
        throw stream_.error("the columns do not fit a row of NAXIS1 bytes; the file is damaged");
    }
    if (!is_ascii && offset != row_bytes_)
      throw stream_.error("the columns do not fill a row of NAXIS1 bytes; the file is damaged");
    if (row_bytes_ == 0) rows_ = 0;
    read_sky_columns(sky_columns_yaml_, fields);
  }

  ByteStream stream_;
  HeaderCards primary_;
  std::string sky_columns_yaml_;
  std::vector<Storage> storage_;
  Index row_bytes_ = 0;
  Index rows_ = 0;
  Index row_number_ = 0;
  mutable std::string digits_;
};

}  // namespace

std::unique_ptr<TableReader> open_fits_table(ByteStream stream, const KeyFinder& find_keys) {
  return std::make_unique<FitsTable>(std::move(stream), find_keys);
}

}  // namespace teravox
