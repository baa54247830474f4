#include "common/base/text.hpp"

#include <endian.h>
#include <utf8.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <memory>

namespace teravox {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

}  // namespace

std::string size_text(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  std::array<char, 32> text{};
  const int length = std::snprintf(text.data(), text.size(), "%.3g %s", bytes, units[unit]);
  return {text.data(), static_cast<std::size_t>(length)};
}

std::optional<Index> parse_size(std::string_view text) {
  std::string word = upper_case(trimmed(text));
  const bool binary = word.ends_with("IB");
  if (word.ends_with('B')) word.resize(word.size() - (binary ? 2 : 1));
  if (word.empty()) return std::nullopt;
  double factor = 1;
  if (const auto prefix = std::string_view("KMGT").find(word.back()); prefix != std::string::npos) {
    factor = std::pow(binary ? 1024.0 : 1000.0, static_cast<double>(prefix + 1));
    word.pop_back();
  }
  const auto number = parse_number(word);
  if (!number || *number * factor < 1 || *number * factor > 1e18) return std::nullopt;
  return static_cast<Index>(*number * factor);
}

std::optional<double> parse_number(std::string_view text) {
  const auto number = parse_whole<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<Index> parse_integer(std::string_view text) { return parse_whole<Index>(text); }

std::optional<double> parse_decimal(std::string_view text) {
  if (const auto number = parse_number(text)) return number;
  std::string plain(text);
  for (const std::string_view minus : {"\u2212", "\u2013"}) {
    if (!plain.starts_with(minus)) continue;
    plain.erase(0, minus.size() - 1);
    plain.front() = '-';
  }
  std::ranges::replace(plain, ',', '.');
  return parse_number(plain);
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return upper;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string letters_and_digits(std::string_view text) {
  std::string plain = lower_case(text);
  std::erase_if(plain, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return plain;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char one) {
    return one == ' ' || one == '\t' || one == '\r' || one == '\n';
  };
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string as_utf8(std::string_view text) {
  if (utf8::is_valid(text.begin(), text.end())) return std::string(text);
  std::string converted;
  for (const unsigned char latin : text) utf8::append(latin, std::back_inserter(converted));
  return converted;
}

std::string as_utf8(std::u16string_view utf16) {
  std::string text;
  // The library throws for half of a pair, which becomes a replacement character.
  for (auto rest = utf16; !rest.empty();) {
    const bool is_pair = rest.size() > 1 && rest[0] >> 10U == 0x36 && rest[1] >> 10U == 0x37;
    const std::u16string_view one =
        rest[0] >> 11U == 0x1b && !is_pair ? u"\ufffd" : rest.substr(0, is_pair ? 2 : 1);
    utf8::utf16to8(one.begin(), one.end(), std::back_inserter(text));
    rest.remove_prefix(one.size());
  }
  return text;
}

std::u16string utf16_units(std::string_view bytes, bool is_big_endian) {
  std::u16string units(bytes.size() / 2, u' ');
  std::copy_n(bytes.begin(), 2 * units.size(), reinterpret_cast<char*>(units.data()));
  for (char16_t& unit : units) unit = is_big_endian ? be16toh(unit) : le16toh(unit);
  return units;
}

std::string shell_word(std::string_view word) {
  if (!word.empty() &&
      word.find_first_of(" \t\n!\"#$&'()*;<>?[\\]`{|}") == std::string_view::npos &&
      word.front() != '~')
    return std::string(word);
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return quoted + '\'';
}

std::string printable(std::string_view text) {
  std::string plain(text);
  for (char& letter : plain) {
    if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7f') letter = '?';
  }
  return plain;
}

bool is_before_by_numbers(std::string_view first, std::string_view second) {
  const auto digits_in = [](std::string_view text) {
    return text.substr(0, text.find_first_not_of("0123456789"));
  };
  const auto magnitude = [](std::string_view digits) {
    digits.remove_prefix(lesser(digits.size(), digits.find_first_not_of('0')));
    return std::pair(digits.size(), digits);
  };
  while (!first.empty() && !second.empty()) {
    const std::string_view own = digits_in(first);
    const std::string_view other = digits_in(second);
    if (own.empty() || other.empty()) {
      if (first[0] != second[0]) return first < second;
    } else if (magnitude(own) != magnitude(other)) {
      return magnitude(own) < magnitude(other);
    }
    first.remove_prefix(greater<std::size_t>(1, other.empty() ? 0 : own.size()));
    second.remove_prefix(greater<std::size_t>(1, own.empty() ? 0 : other.size()));
  }
  return first.size() < second.size();
}

}  // namespace teravox
