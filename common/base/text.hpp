// Text as people read and type it: sizes, case, and strings from untrusted files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

/// Formats a size in powers of 1000, such as "1.5 GB".
std::string size_text(double bytes);

/// Parses a size such as "512M", "1.5GB" or "2GiB", and returns it in bytes.
std::optional<Index> parse_size(std::string_view text);

/// These return nothing unless the whole text is a finite number, or an integer.
std::optional<double> parse_number(std::string_view text);
std::optional<Index> parse_integer(std::string_view text);

/// Works like parse_number(), but also accepts a decimal comma, a Unicode minus or an en dash.
std::optional<double> parse_decimal(std::string_view text);

std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);
/// Returns only the letters and digits, in lower case.
std::string letters_and_digits(std::string_view text);
bool is_among(std::string_view word, std::initializer_list<std::string_view> words);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Orders names as people do, with "t9" before "t10".
bool is_before_by_numbers(std::string_view first, std::string_view second);

/// Text that is not UTF-8 already is taken as Latin-1.
std::string as_utf8(std::string_view text);
std::string as_utf8(std::u16string_view utf16);
/// An odd byte at the end is left out.
std::u16string utf16_units(std::string_view bytes, bool is_big_endian);

/// Quotes a word if a shell would otherwise split or expand it.
std::string shell_word(std::string_view word);

/// Replaces control characters, which could drive a terminal or forge a log line.
std::string printable(std::string_view text);

}  // namespace teravox
