#include "common/astro/wcslib_structs.hpp"

#include <wcsfix.h>
#include <wcshdr.h>
#include <wcsutil.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox::wcslib {
namespace {

/// Lets wcslib read "S", "H" and "D" as seconds, hours and days, without which "M/S" fails.
constexpr int translate_all_units = 7;

/// wcslib follows an unclosed quote into the next cards, and overflows its buffer.
std::string with_quotes_closed(std::string_view card) {
  if (!trimmed(card.substr(card.find('=') + 1)).starts_with('\'')) return std::string(card);
  HeaderCards alone(card);
  const std::string_view key = HeaderCards::key_of(card);
  alone.set_text(key, alone.text(key));
  return std::string(alone.cards().front());
}

/// wcslib looks for a missing value in the next card, and may overflow its buffer there.
bool has_a_value(std::string_view card) {
  const std::size_t equals = card.find('=');
  return equals != std::string::npos && !trimmed(card.substr(equals + 1)).empty();
}

/// A cylinder ends 180 degrees from its reference point, and wcslib's own repair gives up on pixels
/// beyond that. Moving the point along the equator to the middle of the strip changes no position.
void centre_cylinder(wcsprm& wcs, const std::vector<int>& lengths) {
  if (wcs.naxis != 2 || wcs.lng < 0 || wcs.lat < 0 || wcs.cel.euler[1] != 0 ||
      wcs.cel.offset != 0 || !is_among(wcs.cel.prj.code, {"CAR", "CEA", "MER"})) {
    return;
  }
  const double right = lengths[0] + 0.5;
  const double top = lengths[1] + 0.5;
  const std::array corners{0.5, 0.5, right, 0.5, 0.5, top, right, top};
  std::array<double, corners.size()> projected{};
  if (linp2x(&wcs.lin, 4, 2, corners.data(), projected.data()) != 0) return;
  const auto [least, most] = std::minmax({projected.at(wcs.lng), projected.at(2 + wcs.lng),
                                          projected.at(4 + wcs.lng), projected.at(6 + wcs.lng)});
  if (least >= -180 && most <= 180) return;
  std::array<double, 2> middle{};
  std::array<double, 2> pixel{};
  middle.at(wcs.lng) = (least + most) / 2;
  if (linx2p(&wcs.lin, 1, 2, middle.data(), pixel.data()) != 0) return;
  std::ranges::copy(pixel, wcs.crpix);
  wcs.crval[wcs.lng] =
      std::fmod(std::fmod(wcs.crval[wcs.lng] + middle.at(wcs.lng), 360) + 360, 360);
  wcs.flag = 0;
}

/// wcslib notices only a row of zeros, and then leaks memory. There are one or two axes.
bool has_singular_matrix(const wcsprm& wcs) {
  const auto step = [&](int row, int column) {
    return wcs.cdelt[row] * wcs.pc[row * wcs.naxis + column];
  };
  if (wcs.naxis == 1) return step(0, 0) == 0;
  const double diagonal = step(0, 0) * step(1, 1);
  return !(std::abs(diagonal - step(0, 1) * step(1, 0)) > 1e-12 * std::abs(diagonal));
}

}  // namespace

Wcs::Handle blank_struct() {
  Wcs::Handle wcs(new wcsprm{});
  wcs->flag = -1;
  return wcs;
}

bool supply(const wtbarr_s& wanted, const LookupTable& table) {
  const bool is_index = wanted.kind != 'c';
  std::vector<Index> shape = table.shape;
  // The table of a single axis may leave out its first dimension, which is 1.
  if (wanted.ndim == 2 && shape.size() == 1) shape.insert(shape.begin(), 1);
  if (is_index ? std::ssize(table.index) != *wanted.dimlen
               : std::ssize(shape) != wanted.ndim || shape.front() != wanted.ndim - 1)
    return false;
  if (!is_index) std::copy(shape.begin() + 1, shape.end(), wanted.dimlen);
  const std::vector<double>& values = is_index ? table.index : table.coordinates;
  // NOLINTNEXTLINE(*-no-malloc): wcslib frees it.
  *wanted.arrayp = static_cast<double*>(std::calloc(values.size(), sizeof(double)));
  if (*wanted.arrayp == nullptr) throw std::bad_alloc();
  std::ranges::copy(values, *wanted.arrayp);
  return true;
}

Wcs::Handle parse(const HeaderCards& header, const std::function<void(wcsprm&)>& read_tables) {
  std::string cards;
  for (const std::string_view card : header.cards()) {
    if (has_a_value(card)) cards += with_quotes_closed(card);
  }
  int rejected = 0;
  int count = 0;
  wcsprm* found = nullptr;
  if (wcspih(cards.data(), static_cast<int>(cards.size() / fits_card_bytes), WCSHDR_all, 0,
             &rejected, &count, &found) != 0)
    return nullptr;
  const auto free_all = [&count](wcsprm* all) { wcsvfree(&count, &all); };
  const std::unique_ptr<wcsprm, decltype(free_all)> owner(found, free_all);
  wcsprm* const primary =
      std::find_if(found, found + count, [](const wcsprm& wcs) { return wcs.alt[0] == ' '; });
  if (primary == found + count) return nullptr;

  if (primary->nwtb > 0) read_tables(*primary);
  unitfix(translate_all_units, primary);
  Wcs::Handle copy = blank_struct();
  return wcssub(1, primary, nullptr, nullptr, copy.get()) == 0 ? std::move(copy) : nullptr;
}

Wcs::Handle extract(const wcsprm& all, std::vector<int> axes) {
  for (int& axis : axes) ++axis;
  int count = static_cast<int>(axes.size());
  Wcs::Handle part = blank_struct();
  return wcssub(1, &all, &count, axes.data(), part.get()) == 0 ? std::move(part) : nullptr;
}

std::string make_ready(wcsprm* wcs, const std::vector<int>& lengths) {
  if (wcs == nullptr) return "they are mixed with another axis";
  if (has_singular_matrix(*wcs)) return wcs_errmsg[WCSERR_SINGULAR_MTX];
  std::array<int, NWCSFIX> outcomes{};
  wcsfix(translate_all_units, nullptr, wcs, outcomes.data());
  if (wcsset(wcs) == 0) centre_cylinder(*wcs, lengths);
  const int status = wcsset(wcs);
  return status == 0 ? "" : wcs_errmsg[status];
}

HeaderCards cards_of(wcsprm& wcs, int first_axis) {
  int count = 0;
  char* text = nullptr;
  if (wcshdo(WCSHDO_P17, &wcs, &count, &text) != 0)
    throw Error("wcslib cannot write the coordinates");
  std::string cards(text, static_cast<std::size_t>(count) * fits_card_bytes);
  wcsdealloc(text);
  for (std::size_t at = 0; at < cards.size() && wcs.naxis == 1; at += fits_card_bytes) {
    std::replace(&cards[at], &cards[at + 8], '1', static_cast<char>('1' + first_axis));
  }
  HeaderCards header(cards);
  for (const char* key : {"WCSAXES", "MJDREF", "DATEREF", "VELREF", ""}) header.erase(key);
  return header;
}

}  // namespace teravox::wcslib
