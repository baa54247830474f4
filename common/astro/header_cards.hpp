// Header cards as the FITS standard writes them. They describe a cube whatever its file's format.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

inline constexpr std::size_t fits_card_bytes = 80;

/// Returns the key for an axis counted from 0. For example, "CRPIX" and 2 give "CRPIX3".
std::string axis_key(std::string_view stem, int axis);

/// The exponent may follow a D, as in Fortran.
std::optional<double> parse_fits_number(std::string_view text);

class HeaderCards {
 public:
  static constexpr Index block_bytes = 2880;

  HeaderCards() = default;
  /// Reads cards up to END. Bytes that FITS forbids become question marks.
  explicit HeaderCards(std::string_view cards);

  /// Each card has 80 characters. END is not among them.
  [[nodiscard]] const std::vector<std::string>& cards() const { return cards_; }
  static std::string_view key_of(std::string_view card);

  /// Returns a value without its quotes and surrounding spaces, or "" if the key is missing.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// These return nothing if the key is missing, or its value is not that kind of number.
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::optional<Index> integer(std::string_view key) const;

  void set_text(std::string_view key, std::string_view value, std::string_view comment = "");
  /// Text too long for one card goes on in CONTINUE cards, which FITS forbids for structural keys.
  void set_long_text(std::string_view key, std::string_view value);
  void set_number(std::string_view key, double value, std::string_view comment = "");
  void set_integer(std::string_view key, Index value, std::string_view comment = "");
  void set_flag(std::string_view key, bool value, std::string_view comment = "");
  /// Long text continues over as many HISTORY cards as it needs.
  void add_history(std::string_view text);
  /// Cards of `other` replace those with the same key. Its history is added after this one's.
  void append(const HeaderCards& other);
  void erase(std::string_view key);
  /// Returns the cards whose keys pass a test. Continued text stays whole.
  [[nodiscard]] HeaderCards only(const std::function<bool(std::string_view key)>& is_kept) const;

  /// Returns the header as a file stores it: with END, and padded to whole blocks.
  [[nodiscard]] std::string bytes() const;

 private:
  /// `continuation` holds any CONTINUE cards that follow the card.
  void set_card(std::string card, std::span<const std::string> continuation = {});
  void set_value(std::string_view key, const std::string& value, std::string_view comment);

  std::vector<std::string> cards_;
};

}  // namespace teravox
