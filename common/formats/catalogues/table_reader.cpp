#include "common/formats/catalogues/table_reader.hpp"

#include <endian.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "common/base/text.hpp"

namespace teravox {
namespace {

class TableInMemory final : public TableReader {
 public:
  explicit TableInMemory(Table table) : table_(std::move(table)) {
    format = "table";
    for (const Column& column : table_)
      fields.push_back({column.name, column.unit, column.ucd,
                        column.type == Column::Type::text ? Field::Kind::text : Field::Kind::number,
                        column.frame});
  }

  bool next() override { return ++row_ < table_.front().size(); }

  [[nodiscard]] TableValue cell(int column) const override {
    const Column& from = table_[column];
    if (!from.integers.empty())
      return from.integers[row_] == blank_integer ? TableValue() : TableValue(from.integers[row_]);
    return from.texts.empty() ? TableValue(from.values[row_]) : TableValue(from.texts[row_]);
  }

 private:
  Table table_;
  Index row_ = -1;
};

template <class Bits>
Bits bits_at(const char* bytes) {
  Bits bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

}  // namespace

bool means_no_value(std::string_view text) {
  constexpr std::array words{"NAN", "-NAN", "NULL", "NONE", "N/A", "#N/A", "NA", "\\N", "~"};
  text = trimmed(text);
  if (text.find_first_not_of('-') == std::string_view::npos) return true;
  return text.size() <= 4 && std::ranges::count(words, upper_case(text)) > 0;
}

TableValue decode_number(char letter, const char* bytes) {
  switch (letter) {
    case 'B':
      return Index{bits_at<std::uint8_t>(bytes)};
    case 'I':
      return Index{same_bits<std::int16_t>(be16toh(bits_at<std::uint16_t>(bytes)))};
    case 'J':
      return Index{same_bits<std::int32_t>(be32toh(bits_at<std::uint32_t>(bytes)))};
    case 'K':
      return same_bits<Index>(be64toh(bits_at<std::uint64_t>(bytes)));
    case 'E':
      return same_bits<float>(be32toh(bits_at<std::uint32_t>(bytes)));
    default:
      return same_bits<double>(be64toh(bits_at<std::uint64_t>(bytes)));
  }
}

std::string TableReader::text(int column) const {
  return std::visit(
      []<class T>(T value) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "";
        } else if constexpr (std::is_same_v<T, std::string_view>) {
          return as_utf8(value);
        } else {
          return std::isfinite(static_cast<double>(value)) ? fmt::to_string(value) : "";
        }
      },
      cell(column));
}

std::optional<double> TableReader::number(int column) const {
  return std::visit(
      [this]<class T>(T value) -> std::optional<double> {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return blank;
        } else if constexpr (std::is_same_v<T, std::string_view>) {
          // Elsewhere a comma may well mark thousands.
          if (!has_decimal_commas && value.find(',') != std::string_view::npos) return std::nullopt;
          const std::optional<double> parsed = parse_decimal(value);
          return !parsed && means_no_value(value) ? std::optional<double>(blank) : parsed;
        } else {
          return static_cast<double>(value);
        }
      },
      cell(column));
}

std::string TableReader::listed_fields() const {
  constexpr std::size_t most = 40;
  std::string list;
  for (std::size_t index = 0; index < lesser(most, fields.size()); ++index)
    list += (index == 0 ? "" : ", ") + fields[index].name.substr(0, 60);
  return fields.size() > most ? fmt::format("{} and {} more", list, fields.size() - most) : list;
}

std::unique_ptr<TableReader> open_table(const std::string& path, const std::string& name,
                                        const KeyFinder& find_keys) {
  ByteStream stream(path, name);
  const std::string_view start = stream.peek(4096).substr(0, 4096);
  if (start.starts_with("SIMPLE  =")) return open_fits_table(std::move(stream), find_keys);
  stream.refuse_secrets();
  if (start.find('\0') != std::string_view::npos || start.starts_with("PK\3\4"))
    throw stream.error(
        "this is not a FITS table, a VOTable or text; save it as one of those, such as CSV");
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || start[first] != '<')
    return open_text_table(std::move(stream), find_keys);
  stream.consume(first);
  return open_votable(std::move(stream), find_keys);
}

std::unique_ptr<TableReader> open_table(Table table) {
  return std::make_unique<TableInMemory>(std::move(table));
}

}  // namespace teravox
