#include "common/astro/brightness.hpp"

#include <array>
#include <string_view>

#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

/// Removes "per `what`" in any of its spellings, and says whether it was there.
bool take_per(std::string& word, const std::string& what) {
  for (const std::string& spelling :
       {'/' + what, what + "-1", what + "^-1", what + "**-1", "PER" + what}) {
    const auto at = word.find(spelling);
    if (at == std::string::npos) continue;
    word.erase(at, spelling.size());
    return true;
  }
  return false;
}

/// K or mK, if the word is one of those with a temperature's name, as in "K (Tmb)". Else empty.
std::string kelvin_scale(std::string word) {
  std::erase_if(word, [](char letter) { return letter == '_' || letter == '*'; });
  for (const std::string_view name : {"", "TMB", "TA", "TB", "TR"}) {
    for (const std::string spelling : {"K", "KELVIN", "MK"}) {
      if (word == std::string(spelling).append(name)) return spelling == "MK" ? "mK" : "K";
    }
  }
  return "";
}

}  // namespace

BrightnessUnit::BrightnessUnit(const std::string& bunit) : text(bunit) {
  std::string word = upper_case(bunit);
  std::erase_if(word, [](char letter) {
    return std::string_view(" .(){}[]").find(letter) != std::string_view::npos;
  });
  if (const std::string scale = kelvin_scale(word); !scale.empty()) text = scale;
  per_beam = take_per(word, "BEAM") || take_per(word, "BM");
  const bool per_pixel = !per_beam && (take_per(word, "PIXEL") || take_per(word, "PIX"));
  // MJy is per steradian in practice, so beside a beam an M is a milli in capitals.
  const bool is_mega = bunit.find("MJy") != std::string::npos;
  const std::optional<Unit> flux = unit_named(word);
  if (!flux || flux->kind != UnitKind::flux || is_mega || (!per_beam && !per_pixel)) return;
  janskys = flux->in_base;
  text = std::string(flux->name) + (per_beam ? " beam-1" : " pixel-1");
}

std::string BrightnessUnit::times(const std::string& spectral_unit) const {
  if (text.empty() || spectral_unit.empty()) return text + spectral_unit;
  // What follows a slash would all be read as the denominator.
  return (text.find('/') == std::string::npos ? text : '(' + text + ')') + ' ' + spectral_unit;
}

}  // namespace teravox
