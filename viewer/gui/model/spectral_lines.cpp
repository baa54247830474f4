#include "viewer/gui/model/spectral_lines.hpp"

#include "common/astro/spectral.hpp"
#include "common/base/error.hpp"

namespace teravox::gui {
namespace {

struct RestLine {
  const char* name;
  double hertz;
};

constexpr double from_ghz(double ghz) { return ghz * 1e9; }
/// The wavelength is in vacuum.
constexpr double from_angstrom(double angstrom) { return speed_of_light / (angstrom * 1e-10); }

const std::vector<RestLine>& rest_lines() {
  static const std::vector<RestLine> lines{
      {"H I", from_ghz(1.420405752)},       {"CO 1–0", from_ghz(115.2712018)},
      {"CO 2–1", from_ghz(230.538)},        {"CO 3–2", from_ghz(345.7959899)},
      {"CO 4–3", from_ghz(461.0407682)},    {"CO 5–4", from_ghz(576.2679305)},
      {"CO 6–5", from_ghz(691.4730763)},    {"CO 7–6", from_ghz(806.651806)},
      {"CO 8–7", from_ghz(921.7997)},       {"¹³CO 1–0", from_ghz(110.2013543)},
      {"¹³CO 2–1", from_ghz(220.3986842)},  {"¹³CO 3–2", from_ghz(330.5879653)},
      {"C¹⁸O 1–0", from_ghz(109.7821734)},  {"C¹⁸O 2–1", from_ghz(219.5603541)},
      {"C¹⁸O 3–2", from_ghz(329.3305525)},  {"HCN 1–0", from_ghz(88.6316023)},
      {"HCN 3–2", from_ghz(265.8864343)},   {"HCN 4–3", from_ghz(354.5054779)},
      {"HCO⁺ 1–0", from_ghz(89.1885247)},   {"HCO⁺ 3–2", from_ghz(267.5576259)},
      {"HCO⁺ 4–3", from_ghz(356.734223)},   {"HNC 1–0", from_ghz(90.663568)},
      {"N₂H⁺ 1–0", from_ghz(93.1737)},      {"CS 1–0", from_ghz(48.9909549)},
      {"CS 2–1", from_ghz(97.9809533)},     {"CS 5–4", from_ghz(244.9355565)},
      {"CS 7–6", from_ghz(342.8828503)},    {"CN 1–0", from_ghz(113.49097)},
      {"SiO 2–1", from_ghz(86.84696)},      {"SiO 5–4", from_ghz(217.10498)},
      {"H₂CO 218", from_ghz(218.222192)},   {"OH 1612", from_ghz(1.612231)},
      {"OH 1665", from_ghz(1.6654018)},     {"OH 1667", from_ghz(1.667359)},
      {"OH 1720", from_ghz(1.72053)},       {"H₂CO 6 cm", from_ghz(4.8296594)},
      {"CH₃OH 6.7", from_ghz(6.6685192)},   {"H₂O", from_ghz(22.23508)},
      {"NH₃ (1,1)", from_ghz(23.6944955)},  {"NH₃ (2,2)", from_ghz(23.7226333)},
      {"NH₃ (3,3)", from_ghz(23.8701292)},  {"[C I] 1–0", from_ghz(492.160651)},
      {"[C I] 2–1", from_ghz(809.34197)},   {"[N II] 205", from_ghz(1461.13141)},
      {"[C II] 158", from_ghz(1900.5369)},  {"[O III] 88", from_ghz(3393.00624)},
      {"Hα", from_angstrom(6564.61)},       {"[O III]", from_angstrom(5008.24)},
      {"Hβ", from_angstrom(4862.68)},       {"[O II]", from_angstrom(3727.09)},
      {"Lyα", from_angstrom(1215.67)},      {"[N II]", from_angstrom(6585.27)},
      {"[S II]", from_angstrom(6718.29)},   {"[S II]", from_angstrom(6732.67)},
      {"[O III]", from_angstrom(4960.3)},   {"[N II]", from_angstrom(6549.86)},
      {"[O II]", from_angstrom(3729.88)},   {"Hγ", from_angstrom(4341.68)},
      {"Hδ", from_angstrom(4102.89)},       {"[O I]", from_angstrom(6302.05)},
      {"[Ne III]", from_angstrom(3869.86)}, {"He I", from_angstrom(5877.25)},
      {"He II", from_angstrom(4687.02)},    {"[S III]", from_angstrom(9071.1)},
      {"[S III]", from_angstrom(9533.2)},   {"Ca K", from_angstrom(3934.78)},
      {"Ca H", from_angstrom(3969.59)},     {"Mg b", from_angstrom(5176.7)},
      {"Na D", from_angstrom(5891.58)},     {"Na D", from_angstrom(5897.56)},
      {"Ca II", from_angstrom(8500.36)},    {"Ca II", from_angstrom(8544.44)},
      {"Ca II", from_angstrom(8664.52)},    {"Mg II", from_angstrom(2796.35)},
      {"Mg II", from_angstrom(2803.53)},    {"C III]", from_angstrom(1908.73)},
      {"C IV", from_angstrom(1548.2)},      {"He II", from_angstrom(1640.42)},
      {"Paα", from_angstrom(18756.1)},      {"Paβ", from_angstrom(12821.6)},
      {"Brγ", from_angstrom(21661.2)},      {"Brα", from_angstrom(40522.6)},
      {"He I", from_angstrom(10833.2)},     {"[Fe II]", from_angstrom(16440.0)},
      {"H₂ S(1)", from_angstrom(21218.3)},  {"[Ne II]", from_angstrom(128135.5)},
  };
  return lines;
}

}  // namespace

std::vector<LineLabel> lines_in(const figures::CubeFacts& facts, double redshift) {
  if (std::ranges::count(facts.spectral_types(), "FREQ") == 0)
    throw Error(facts.header().frame().type().empty()
                    ? "Line labels need a spectral axis."
                    : "Line labels need a rest frequency. Enter one under Header.");
  std::vector<LineLabel> labels;
  for (const RestLine& line : rest_lines()) {
    if (const auto channel = facts.channel_at(line.hertz / (1 + redshift), "FREQ"))
      labels.push_back({line.name, *channel});
  }
  return labels;
}

}  // namespace teravox::gui
