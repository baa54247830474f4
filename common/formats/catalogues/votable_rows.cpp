#include "common/formats/catalogues/votable_rows.hpp"

#include <cfloat>
#include <cmath>
#include <map>

#include "common/base/text.hpp"

namespace teravox {
namespace {

constexpr Index most_elements = Index{1} << 24;

/// -1 for what is no digit.
int base64_digit(char letter) {
  if (letter >= 'A' && letter <= 'Z') return letter - 'A';
  if (letter >= 'a' && letter <= 'z') return letter - 'a' + 26;
  if (letter >= '0' && letter <= '9') return letter - '0' + 52;
  if (letter == '+') return 62;
  return letter == '/' ? 63 : -1;
}

}  // namespace

VoStorage::VoStorage(const std::string& datatype, const std::string& arraysize) {
  static const std::map<std::string, std::pair<char, Index>> types{
      {"boolean", {'L', 8}}, {"bit", {'X', 1}},           {"unsignedByte", {'B', 8}},
      {"short", {'I', 16}},  {"int", {'J', 32}},          {"long", {'K', 64}},
      {"char", {'A', 8}},    {"unicodeChar", {'U', 16}},  {"float", {'E', 32}},
      {"double", {'D', 64}}, {"floatComplex", {'C', 64}}, {"doubleComplex", {'M', 128}}};
  if (!types.contains(datatype))
    throw Error("a FIELD has the datatype '" + datatype + "', which VOTable does not define");
  std::tie(letter, bits) = types.at(datatype);

  varies = arraysize.ends_with('*');
  for (const std::string_view length : split(arraysize, 'x')) {
    if (arraysize.empty() || length.ends_with('*')) continue;
    count *= clamped<Index>(parse_integer(length).value_or(0), 0, most_elements + 1);
    if (count == 0 || count > most_elements)
      throw Error("a FIELD has the impossible arraysize '" + arraysize + "'");
  }
  const bool is_one = count == 1 && !varies;
  if (letter == 'A' || letter == 'U' || (is_one && (letter == 'L' || letter == 'X'))) {
    kind = Field::Kind::text;
  } else if (!is_one || letter == 'C' || letter == 'M') {
    kind = Field::Kind::array;
  }
}

OwnedValue VoStorage::from_text(std::string_view text) const {
  text = trimmed(text);
  if (text.empty() || kind == Field::Kind::array || text == null) return {};
  if (kind == Field::Kind::number && (letter == 'E' || letter == 'D')) {
    if (const auto number = parse_number(text))
      return *number == parse_number(null) ? OwnedValue() : OwnedValue(*number);
  }
  return std::string(text);
}

OwnedValue VoStorage::from_bytes(std::string_view bytes) const {
  if (kind == Field::Kind::array) return {};
  if (letter == 'X') return std::string(bytes.front() == 0 ? "0" : "1");
  if (letter == 'U') {
    std::u16string units;
    for (std::size_t at = 0; at < bytes.size(); at += 2)
      units += static_cast<char16_t>(std::get<Index>(decode_number('I', &bytes[at])));
    return from_text(as_utf8(units.substr(0, units.find(u'\0'))));
  }
  if (kind == Field::Kind::text) return from_text(bytes.substr(0, bytes.find('\0')));

  const TableValue number = decode_number(letter, &bytes.front());
  if (const auto* whole = std::get_if<Index>(&number))
    return *whole == parse_integer(null) ? OwnedValue() : OwnedValue(*whole);
  const double none = parse_number(null).value_or(blank);
  if (const auto* single = std::get_if<float>(&number))
    return std::abs(none) <= FLT_MAX && *single == static_cast<float>(none) ? OwnedValue()
                                                                            : OwnedValue(*single);
  return std::get<double>(number) == none ? OwnedValue() : OwnedValue(std::get<double>(number));
}

std::size_t BinaryRows::read_row(std::string_view bytes, OwnedRow& row) {
  std::size_t at = has_null_flags_ ? (columns_.size() + 7) / 8 : 0;
  const auto lacks = [&](std::size_t more) {
    needed_ = at + more;
    if (needed_ > 2 * most_elements)
      throw Error("a row of the STREAM is impossibly long; the file is damaged");
    return bytes.size() < needed_;
  };
  for (const VoStorage& column : columns_) {
    Index elements = column.count;
    if (column.varies) {
      if (lacks(4)) return 0;
      const Index count =
          static_cast<std::uint32_t>(std::get<Index>(decode_number('J', &bytes[at])));
      if (!counts_slices_ && count % column.count != 0)
        throw Error(
            "the length of an array does not fit its arraysize; save the table as TABLEDATA");
      elements = counts_slices_ ? count * column.count : count;
      at += 4;
    }
    const auto length =
        static_cast<std::size_t>(ceil_div(lesser(elements, 256 * most_elements) * column.bits, 8));
    if (lacks(length)) return 0;
    const bool is_null = has_null_flags_ && (static_cast<unsigned char>(bytes[row.size() / 8]) &
                                             (0x80U >> (row.size() % 8))) != 0;
    row.push_back(is_null ? OwnedValue() : column.from_bytes(bytes.substr(at, length)));
    at += length;
  }
  needed_ = 1;
  return at;
}

void BinaryRows::take(std::string_view base64, std::deque<OwnedRow>& rows) {
  for (const char letter : base64) {
    const int digit = base64_digit(letter);
    if (digit < 0) {
      if (std::string_view("= \t\r\n").find(letter) == std::string_view::npos)
        throw Error("the STREAM is not base64; the file is damaged");
      if (letter == '=') pending_bits_ = 0;
      continue;
    }
    pending_ = pending_ << 6U | static_cast<unsigned>(digit);
    pending_bits_ += 6;
    if (pending_bits_ < 8) continue;
    pending_bits_ -= 8;
    bytes_ += static_cast<char>(pending_ >> pending_bits_);
  }
  std::size_t used = 0;
  while (bytes_.size() - used >= needed_) {
    OwnedRow row;
    const std::size_t length = read_row(std::string_view(bytes_).substr(used), row);
    if (length == 0) break;
    used += length;
    rows.push_back(std::move(row));
  }
  bytes_.erase(0, used);
}

}  // namespace teravox
