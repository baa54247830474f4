#include "common/astro/header_cards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"

namespace teravox {
namespace {

constexpr std::size_t key_bytes = 8;
constexpr std::size_t value_start = 10;

bool has_value(std::string_view card) {
  const std::string_view key = HeaderCards::key_of(card);
  return card[key_bytes] == '=' && key != "HISTORY" && key != "COMMENT";
}

std::string unquoted(std::string_view value) {
  std::string text;
  for (std::size_t at = 1; at < value.size(); ++at) {
    if (value[at] == '\'' && value.substr(++at, 1) != "'") break;
    text += value[at];
  }
  return text;
}

bool continues(std::string_view card) { return card.starts_with("CONTINUE  "); }

}  // namespace

std::string axis_key(std::string_view stem, int axis) {
  return fmt::format("{}{}", stem, axis + 1);
}

std::optional<double> parse_fits_number(std::string_view text) {
  std::string digits = upper_case(text);
  std::ranges::replace(digits, 'D', 'E');
  return parse_number(digits);
}

HeaderCard::HeaderCard(std::string_view text) {
  letters_.fill(' ');
  std::ranges::transform(text.substr(0, fits_card_bytes), letters_.begin(), [](char letter) {
    if (letter == '\0' || letter == '\t') return ' ';
    return letter < ' ' || letter > '~' ? '?' : letter;
  });
}

HeaderCards::HeaderCards(std::string_view cards) {
  for (std::size_t at = 0; at < cards.size(); at += fits_card_bytes) {
    const HeaderCard card(cards.substr(at));
    if (key_of(card) == "END") break;
    cards_.push_back(card);
  }
}

std::string_view HeaderCards::key_of(std::string_view card) {
  return trimmed(card.substr(0, key_bytes));
}

std::string HeaderCards::text(std::string_view key) const {
  const auto card = std::ranges::find_if(cards_, [key](std::string_view one) {
    return one.starts_with(key) && key_of(one) == key && has_value(one);
  });
  if (card == cards_.end()) return {};
  const std::string_view value = trimmed(std::string_view(*card).substr(key_bytes + 1));
  if (!value.starts_with('\'')) return std::string(trimmed(value.substr(0, value.find('/'))));
  std::string whole = unquoted(value);
  for (auto next = card + 1; next != cards_.end() && continues(*next); ++next) {
    whole.erase(whole.find_last_not_of(' ') + 1);
    if (!whole.ends_with('&')) break;
    whole.pop_back();
    whole += unquoted(trimmed(std::string_view(*next).substr(key_bytes)));
  }
  return std::string(trimmed(whole));
}

std::optional<double> HeaderCards::number(std::string_view key) const {
  return parse_fits_number(text(key));
}

std::optional<Index> HeaderCards::integer(std::string_view key) const {
  if (const auto exact = parse_integer(text(key))) return exact;
  const auto real = number(key);
  if (!real || std::trunc(*real) != *real || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<Index>(*real);
}

void HeaderCards::set_text(std::string_view key, std::string_view value, std::string_view comment) {
  std::string escaped;
  for (const char letter : value) {
    const std::size_t copies = letter == '\'' ? 2 : 1;
    if (escaped.size() + copies > fits_card_bytes - value_start - 2) break;
    escaped.append(copies, letter);
  }
  set_value(key, fmt::format("{:<20}", fmt::format("'{:<8}'", escaped)), comment);
}

void HeaderCards::set_long_text(std::string_view key, std::string_view value) {
  constexpr std::size_t room = fits_card_bytes - value_start - 2;
  if (value.size() + std::ranges::count(value, '\'') <= room) return set_text(key, value);
  std::vector<std::string> pieces(1);
  for (const char letter : value) {
    if (pieces.back().size() + 3 > room) pieces.emplace_back();
    pieces.back().append(letter == '\'' ? 2 : 1, letter);
  }
  std::vector<HeaderCard> cards;
  cards.reserve(pieces.size());
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    cards.emplace_back(fmt::format("{:<8}{} '{}{}'", index == 0 ? key : "CONTINUE",
                                   index == 0 ? '=' : ' ', pieces[index],
                                   index + 1 < pieces.size() ? "&" : ""));
  }
  set_text("LONGSTRN", "OGIP 1.0", "Text may go on in CONTINUE cards");
  set_card(cards.front(), std::span(cards).subspan(1));
}

void HeaderCards::set_number(std::string_view key, double value, std::string_view comment) {
  std::string digits = upper_case(fmt::format("{}", value));
  if (digits.find('.') == std::string::npos)
    digits.insert(std::min(digits.find('E'), digits.size()), ".0");
  set_value(key, fmt::format("{:>20}", digits), comment);
}

void HeaderCards::set_integer(std::string_view key, Index value, std::string_view comment) {
  set_value(key, fmt::format("{:>20}", value), comment);
}

void HeaderCards::set_flag(std::string_view key, bool value, std::string_view comment) {
  set_value(key, fmt::format("{:>20}", value ? 'T' : 'F'), comment);
}

void HeaderCards::add_history(std::string_view text) {
  constexpr std::size_t room = fits_card_bytes - key_bytes;
  for (std::size_t at = 0; at < text.size(); at += room) {
    cards_.emplace_back(fmt::format("HISTORY {}", text.substr(at, room)));
  }
}

void HeaderCards::append(const HeaderCards& other) {
  for (auto card = other.cards_.begin(); card != other.cards_.end();) {
    const auto next = std::find_if_not(card + 1, other.cards_.end(), continues);
    set_card(*card, {card + 1, next});
    card = next;
  }
}

void HeaderCards::erase(std::string_view key) {
  bool goes = false;
  std::erase_if(cards_, [&](std::string_view card) {
    return goes = continues(card) ? goes : key_of(card) == key;
  });
}

HeaderCards HeaderCards::only(const std::function<bool(std::string_view key)>& is_kept) const {
  HeaderCards some;
  bool stays = false;
  for (const HeaderCard& card : cards_) {
    if (!continues(card)) stays = is_kept(key_of(card));
    if (stays) some.cards_.push_back(card);
  }
  return some;
}

std::string HeaderCards::bytes() const {
  std::string bytes;
  for (const std::string_view card : cards_) bytes += card;
  bytes += "END";
  bytes.resize(static_cast<std::size_t>(ceil_div(std::ssize(bytes), block_bytes) * block_bytes),
               ' ');
  return bytes;
}

void HeaderCards::set_card(const HeaderCard& card, std::span<const HeaderCard> continuation) {
  auto place = has_value(card) ? std::ranges::find(cards_, key_of(card), key_of) : cards_.end();
  if (place == cards_.end()) place = cards_.insert(place, card);
  *place = card;
  place = cards_.erase(place + 1, std::find_if_not(place + 1, cards_.end(), continues));
  cards_.insert(place, continuation.begin(), continuation.end());
}

void HeaderCards::set_value(std::string_view key, const std::string& value,
                            std::string_view comment) {
  set_card(
      HeaderCard(fmt::format("{:<8}= {}{}{}", key, value, comment.empty() ? "" : " / ", comment)));
}

}  // namespace teravox
