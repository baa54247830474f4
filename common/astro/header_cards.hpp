// Header cards as the FITS standard writes them. They describe a cube whatever its file's format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

inline constexpr std::size_t fits_card_bytes = 80;

/// "CRPIX3" for the axis counted from 0 as 2.
std::string axis_key(std::string_view stem, int axis);

/// The exponent may follow a D, as in Fortran.
std::optional<double> parse_fits_number(std::string_view text);

class HeaderCards {
 public:
  static constexpr Index block_bytes = 2880;

  HeaderCards() = default;
  /// Reads cards up to END. Bytes that FITS forbids become question marks.
  explicit HeaderCards(std::string_view cards);

  /// Each is 80 characters. END is not among them.
  [[nodiscard]] const std::vector<std::string>& cards() const { return cards_; }
  static std::string_view key_of(std::string_view card);

  /// Empty if the key is missing. A string comes without its quotes and trailing spaces.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// Nothing if the key is missing or is no such number.
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::optional<Index> integer(std::string_view key) const;

  void set_text(std::string_view key, std::string_view value, std::string_view comment = "");
  void set_number(std::string_view key, double value, std::string_view comment = "");
  void set_integer(std::string_view key, Index value, std::string_view comment = "");
  void set_flag(std::string_view key, bool value, std::string_view comment = "");
  /// Wraps over as many cards as it needs.
  void add_history(std::string_view text);
  /// Its keys replace equal ones, and its history follows this one's.
  void append(const HeaderCards& other);
  void erase(std::string_view key);

  /// With END, padded to whole blocks.
  [[nodiscard]] std::string bytes() const;

 private:
  void set_card(std::string card);
  void set_value(std::string_view key, const std::string& value, std::string_view comment);

  std::vector<std::string> cards_;
};

}  // namespace teravox
