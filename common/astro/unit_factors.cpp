#include "common/astro/unit_factors.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "common/base/text.hpp"

namespace teravox {
namespace {

bool is_in_unit_word(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalpha(code) != 0 || code >= 0x80 || letter == '"' || letter == '\'';
}

class UnitReader {
 public:
  explicit UnitReader(std::string_view text) : rest_(text) {}

  std::optional<UnitFactors> read() {
    if (!read_product(1) || !rest_.empty() || read_.factors.empty()) return std::nullopt;
    return read_;
  }

 private:
  bool take_mark(std::initializer_list<std::string_view> marks) {
    const auto* const mark =
        std::ranges::find_if(marks, [this](auto one) { return rest_.starts_with(one); });
    if (mark != marks.end()) rest_.remove_prefix(mark->size());
    return mark != marks.end();
  }

  std::optional<double> take_number(std::chars_format format) {
    const std::string_view digits = rest_.substr(rest_.starts_with('+') ? 1 : 0);
    if (digits.find_first_of("0123456789") != (digits.starts_with('-') ? 1U : 0U))
      return std::nullopt;
    double value = 0;
    const char* const last = std::to_address(digits.end());
    const auto [end, fault] = std::from_chars(std::to_address(digits.begin()), last, value, format);
    if (fault != std::errc()) return std::nullopt;
    rest_ = {end, last};
    return value;
  }

  /// Returns 1 if no power follows, and nothing for a power that cannot be read.
  std::optional<double> take_power() {
    const bool is_marked = take_mark({"**", "^"});
    const bool is_enclosed = is_marked && take_mark({"(", "{"});
    const std::optional<double> power = take_number(std::chars_format::fixed);
    if (is_enclosed && !take_mark({")", "}"})) return std::nullopt;
    return power || is_marked ? power : 1;
  }

  /// FITS lets a power follow its unit in brackets alone, as in "Hz(0.5)" and "Hz(1/2)".
  std::optional<double> take_power_of_word() {
    const std::string_view before = rest_;
    if (take_mark({"("})) {
      const std::optional<double> above = take_number(std::chars_format::general);
      const std::optional<double> below =
          take_mark({"/"}) ? take_number(std::chars_format::fixed) : std::optional(1.0);
      if (above && below && take_mark({")"}))
        return *below == 0 ? std::nullopt : std::optional(*above / *below);
    }
    rest_ = before;
    return take_power();
  }

  // NOLINTBEGIN(misc-no-recursion): the text's length bounds the depth.
  bool read_product(double sign) {
    bool divides = false;
    while (!rest_.empty() && rest_.find_first_of(")]}") != 0) {
      if (take_mark({" ", ".", "*", "_"})) continue;
      if (take_mark({"/", "per ", "PER "})) {
        if (std::exchange(divides, true)) return false;
      } else if (!read_factor(std::exchange(divides, false) ? -sign : sign)) {
        return false;
      }
    }
    return !divides;
  }

  bool read_group(double sign) {
    const std::size_t first = read_.factors.size();
    const double before = std::exchange(read_.number, 1);
    const auto power =
        read_product(sign) && take_mark({")", "]", "}"}) ? take_power() : std::nullopt;
    if (!power) return false;
    read_.number = before * std::pow(read_.number, *power);
    for (std::size_t index = first; index < read_.factors.size(); ++index)
      read_.factors[index].power *= *power;
    return true;
  }

  bool read_factor(double sign) {
    if (const auto base = take_number(std::chars_format::general)) {
      const std::optional<double> power = take_power();
      read_.number *= std::pow(*base, sign * power.value_or(0));
      return power.has_value();
    }
    if (take_mark({"(", "[", "{"})) return read_group(sign);
    if (take_temperature_name()) return true;
    const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_in_unit_word));
    rest_.remove_prefix(word.size());
    const std::optional<double> power = take_power_of_word();
    read_.factors.push_back({word, sign * power.value_or(0)});
    return !word.empty() && power;
  }
  // NOLINTEND(misc-no-recursion)

  /// Single dishes say which temperature their kelvins measure, as in "K (Ta*)".
  bool take_temperature_name() {
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" .)]/"));
    if (read_.factors.empty() ||
        !is_among(upper_case(read_.factors.back().word), {"K", "MK", "KELVIN"}) ||
        !is_among(letters_and_digits(name), {"tmb", "ta", "tb", "tr", "mb", "rj"}))
      return false;
    rest_.remove_prefix(name.size());
    return true;
  }

  std::string_view rest_;
  UnitFactors read_;
};

}  // namespace

std::optional<UnitFactors> factors_of(std::string_view text) {
  constexpr std::size_t longest = 200;
  if (text.size() > longest) return std::nullopt;
  std::string plain = as_utf8(trimmed(text));
  const std::string capitals = upper_case(plain);
  if (is_among(capitals, {"KMS", "KMS-1", "KMS^-1"})) plain = "km/s";
  if (is_among(capitals, {"MS-1", "MS^-1"})) plain = "m/s";
  for (const auto& [mark, ascii] : std::initializer_list<std::pair<std::string_view, const char*>>{
           {"²", "2"}, {"¹", "1"}, {"⁻", "-"}, {"\u2212", "-"}, {"·", " "}, {"×", " "}}) {
    for (auto at = plain.find(mark); at != std::string::npos; at = plain.find(mark))
      plain.replace(at, mark.size(), ascii);
  }
  return UnitReader(plain).read();
}

}  // namespace teravox
