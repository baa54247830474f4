// Header cards as the FITS standard writes them. They describe a cube whatever its file's format.
#pragma once

#include <array>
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

/// Holds its characters itself. With a string for each card, threads that read many headers would
/// queue for the allocator.
class HeaderCard {
 public:
  /// Cuts or pads the text to a card's length. Bytes that FITS forbids become question marks.
  explicit HeaderCard(std::string_view text);
  // NOLINTNEXTLINE(*-explicit-*): a card is read as text, as a string is.
  operator std::string_view() const { return {letters_.data(), letters_.size()}; }

 private:
  std::array<char, fits_card_bytes> letters_{};
};

class HeaderCards {
 public:
  static constexpr Index block_bytes = 2880;

  HeaderCards() = default;
  /// Reads cards up to END.
  explicit HeaderCards(std::string_view cards);

  /// END is not among them.
  [[nodiscard]] const std::vector<HeaderCard>& cards() const { return cards_; }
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
  void set_card(const HeaderCard& card, std::span<const HeaderCard> continuation = {});
  void set_value(std::string_view key, const std::string& value, std::string_view comment);

  std::vector<HeaderCard> cards_;
};

}  // namespace teravox
