// Text as people read and type it: sizes, case, and strings from untrusted files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

/// "1.5 GB", in powers of 1000.
std::string size_text(double bytes);

/// "512M", "1.5GB" or "2GiB" as bytes.
std::optional<Index> parse_size(std::string_view text);

/// The whole text as a finite number, or as an integer.
std::optional<double> parse_number(std::string_view text);
std::optional<Index> parse_integer(std::string_view text);

/// With a point or a comma, and a minus sign of any kind.
std::optional<double> parse_decimal(std::string_view text);

std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);
/// Returns only the letters and digits, in lower case.
std::string letters_and_digits(std::string_view text);
bool is_among(std::string_view word, std::initializer_list<std::string_view> words);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Text that is not UTF-8 already is taken as Latin-1.
std::string as_utf8(std::string_view text);
std::string as_utf8(std::u16string_view utf16);
/// An odd byte at the end is left out.
std::u16string utf16_units(std::string_view bytes, bool is_big_endian);

/// In quotes, if a shell would otherwise take it apart.
std::string shell_word(std::string_view word);

/// Replaces control characters, which could drive a terminal or forge a log line.
std::string printable(std::string_view text);

}  // namespace teravox
