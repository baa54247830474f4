#include "common/formats/cubes/fits_file.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/fits_skeleton.hpp"
#include "common/formats/fits_layout.hpp"

namespace teravox {

bool is_possible_size(const std::vector<Index>& lengths) {
  constexpr Index longest_axis = Index{1} << 36;
  constexpr double most_values = 0x1p46;
  double values = 1;
  for (const Index length : lengths)
    values *= length > longest_axis ? most_values * 2 : static_cast<double>(length);
  return values <= most_values;
}

FitsFile::FitsFile(const CubeOrigin& origin, std::optional<int> known_hdu)
    : source_(origin.path, printable(origin.name)),
      skeleton_(make_skeleton(source_, known_hdu)),
      fits_(skeleton_.is_open() ? skeleton_ : source_.file(), name()),
      hdu_(known_hdu ? *known_hdu : find_hdu(origin.dataset)),
      header_(fits().header()),
      inherited_(inherit()),
      coordinates_(standard_coordinates(described())) {
  if (!known_hdu) check_length();
  try {
    axes_ = map_axes(coordinates_.cards, fits_.image_axes(), origin.stokes, warnings_, origin.step);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name(), error.what()));
  }
}

FitsHandle& FitsFile::fits() {
  if (!fits_.move_to(hdu_))
    throw Error(fmt::format("{}: HDU {} can no longer be read", name(), hdu_));
  return fits_;
}

std::optional<HeaderCards> FitsFile::inherit() {
  if (hdu_ == 0 || header_.text("INHERIT") != "T" || !fits_.move_to(0)) return std::nullopt;
  std::set<std::string_view> own;
  for (const std::string_view card : header_.cards()) own.insert(HeaderCards::key_of(card));
  // Two descriptions of the axes must not be mixed.
  const bool has_axes = own.contains("CTYPE1");
  const HeaderCards primary = fits_.header().only([&](std::string_view key) {
    const auto starts = [key](const char* stem) { return key.starts_with(stem); };
    return key == "HISTORY" ||
           (!own.contains(key) && !starts("NAXIS") &&
            !is_among(key, {"SIMPLE", "EXTEND", "BSCALE", "BZERO", "BLANK"}) &&
            !(has_axes && std::ranges::any_of(std::array{"CD", "PC", "PV", "CROTA"}, starts)));
  });
  static_cast<void>(fits());
  std::string cards;
  for (const HeaderCards* header : {&primary, &std::as_const(header_)}) {
    for (const std::string_view card : header->cards()) cards += card;
  }
  return HeaderCards(cards);
}

int FitsFile::find_default_hdu() {
  int best = 0;
  std::size_t best_axes = 0;
  Range last_data;
  for (int hdu = 0; fits_.move_to(hdu); ++hdu) {
    const std::size_t axes = fits_.image_axes().size();
    if (axes >= 3) return hdu;
    if (axes > best_axes) {
      best = hdu;
      best_axes = axes;
    }
    last_data = fits_.data_bytes();
  }
  // The cube may lie in a part of the file that is missing or unreadable.
  source_.require_length(last_data.end);
  const bool has_more = source_.verify_to_end() > padded_to_blocks(last_data.end);
  if (best_axes == 0 && !fits_.damage().empty()) {
    throw Error(fmt::format("{}: {}, and there is no image before it; copy the file again", name(),
                            fits_.damage()));
  }
  if (best_axes == 0) {
    throw Error(fmt::format(
        "{}: {}", name(),
        has_more ? "an extension's header is damaged or cut short, and there is no image before "
                   "it; copy the file again"
                 : "the file has no image, only tables or empty headers; name a FITS cube"));
  }
  if (has_more)
    warnings_.emplace_back(
        "the end of the file cannot be read as FITS, so any cube there was passed over");
  return best;
}

int FitsFile::find_hdu(const std::string& wanted) {
  if (wanted.empty()) return find_default_hdu();
  std::string images;
  for (int hdu = 0; fits_.move_to(hdu); ++hdu) {
    if (fits_.image_axes().empty()) continue;
    const std::string label = fits_.keyword("EXTNAME");
    const std::string key = upper_case(wanted);
    if (parse_integer(wanted) == hdu || key == upper_case(label) || (hdu == 0 && key == "PRIMARY"))
      return hdu;
    images += fmt::format("{}{}{}", images.empty() ? "" : ", ", hdu,
                          label.empty() ? "" : " (" + label + ")");
  }
  std::string advice = images.empty() ? "the file has none" : "--hdu can be " + images;
  if (!fits_.damage().empty())
    advice = fits_.damage() + (images.empty() ? "; copy the file again" : ", so " + advice);
  throw Error(
      fmt::format("{}: there is no image in HDU {}; {}", name(), printable(wanted), advice));
}

void FitsFile::check_length() {
  const std::vector<Index> lengths = fits_.image_axes();
  if (!is_possible_size(lengths)) {
    throw Error(
        fmt::format("{}: the header claims an impossibly large image, in a file of {} bytes; check "
                    "NAXIS1 to NAXIS{}",
                    name(), source_.identity().bytes, lengths.size()));
  }
  source_.require_length(fits_.data_bytes().end);
}

}  // namespace teravox
