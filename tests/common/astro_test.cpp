// Angles, units and frames. The positions and sizes are astropy's.

#include <gtest/gtest.h>

#include "common/astro/angles.hpp"
#include "common/astro/brightness.hpp"
#include "common/astro/sky_frames.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

TEST(Angles, AreReadInEveryNotation) {
  using enum WrittenAngle::Unit;
  for (const auto& [text, value, unit] :
       std::vector<std::tuple<const char*, double, WrittenAngle::Unit>>{
           {"187.5", 187.5, unmarked},
           {"187,5", 187.5, unmarked},
           {"187.5°", 187.5, degrees},
           {"12:30:00", 12.5, sexagesimal},
           {"12 30 36", 12.51, sexagesimal},
           {"-00:30", -0.5, sexagesimal},
           {"\u2013 00 30 00,0", -0.5, sexagesimal},
           {"12h30m00s", 12.5, hours},
           {"+05d30m", 5.5, degrees},
           {"-00°30'36\"", -0.51, degrees},
           {"0:59:60", 1, sexagesimal}}) {
    const WrittenAngle angle = parse_angle(text).value_or(WrittenAngle{});
    EXPECT_DOUBLE_EQ(angle.value, value) << text;
    EXPECT_EQ(angle.unit, unit) << text;
  }
  for (const char* text :
       {"", "-", "h", "12:60", "12:30:61", "12.5:30", "1:2:3:4", "12h30x", "--3", "inf"})
    EXPECT_FALSE(parse_angle(text)) << text;
}

TEST(Units, HaveOneTableOfSpellings) {
  for (const auto& [text, name, size] :
       std::vector<std::tuple<const char*, std::string, double>>{{"DEGREES", "deg", 1},
                                                                 {"arcsec", "arcsec", 1.0 / 3600},
                                                                 {"mhz", "MHz", 1e6},
                                                                 {"KM S-1", "km/s", 1e3},
                                                                 {"Metres/sec", "m/s", 1},
                                                                 {"microns", "um", 1e-6},
                                                                 {"AA", "Angstrom", 1e-10},
                                                                 {"mJansky", "mJy", 1e-3}}) {
    const Unit unit = unit_named(text).value_or(Unit{"", UnitKind::angle});
    EXPECT_EQ(unit.name, name);
    EXPECT_DOUBLE_EQ(unit.in_base, size) << text;
  }
  for (const char* text : {"", "ms", "s", "K", "km"}) EXPECT_FALSE(unit_named(text)) << text;
}

TEST(Units, OfAKnownKindMayHaveAnyPunctuationOrAnyStandardName) {
  const auto size = [](const char* text, UnitKind kind) {
    return unit_named(text, kind).value_or(Unit{"", kind, 0}).in_base;
  };
  EXPECT_EQ(size("km_s", UnitKind::velocity), 1e3);
  EXPECT_EQ(size("ms", UnitKind::velocity), 1);
  EXPECT_DOUBLE_EQ(size("cm/s", UnitKind::velocity), 0.01);
  EXPECT_DOUBLE_EQ(size("mrad", UnitKind::angle), 0.057295779513082325);
  for (const char* text : {"Hz", "deg/s", "(", ""})
    EXPECT_EQ(size(text, UnitKind::angle), 0) << text;
}

TEST(BrightnessUnits, AreRespeltAndGiveTheirJanskys) {
  for (const auto& [given, text, janskys] :
       std::vector<std::tuple<const char*, const char*, double>>{
           {"JY/BEAM", "Jy beam-1", 1},
           {"beam-1 mJy", "mJy beam-1", 1e-3},
           {"MJY/BEAM", "mJy beam-1", 1e-3},
           {"Jansky per pixel", "Jy pixel-1", 1},
           {"K (Tmb)", "K", 0},
           {"MJy/beam", "MJy/beam", 0},
           {"Jy", "Jy", 0},
           {"m/beam", "m/beam", 0}}) {
    EXPECT_EQ(BrightnessUnit(given).text, text);
    EXPECT_DOUBLE_EQ(BrightnessUnit(given).janskys.value_or(0), janskys) << given;
  }
}

TEST(SkyFrames, GalacticIsAstropys) {
  for (const auto& [galactic, icrs] : std::vector<std::pair<SkyPosition, SkyPosition>>{
           {{0, 0}, {266.404988286545, -28.936177761791}},
           {{200, -75}, {28.750489800813, -22.885866262931}},
           {{96, 89.5}, {193.114960429034, 27.573793667606}}}) {
    EXPECT_LT(separation_deg(galactic_to_icrs(galactic), icrs), 1e-9);
    EXPECT_LT(separation_deg(icrs_to_galactic(icrs), galactic), 1e-9);
  }
  EXPECT_NEAR(separation_deg({359.5, 0}, {0.5, 0}), 1, 1e-12);
  for (const char* frame : {"", "icrs", "FK5 2000", "eq_FK5 J2000.0"})
    EXPECT_TRUE(is_modern_equatorial(frame)) << frame;
  for (const char* frame : {"FK4", "FK5 1975", "GALACTIC"})
    EXPECT_FALSE(is_modern_equatorial(frame)) << frame;
}

TEST(Text, BecomesUtf8) {
  EXPECT_EQ(as_utf8("é😀"), "é😀");
  EXPECT_EQ(as_utf8("Ren\xe9"), "René");
  EXPECT_EQ(as_utf8("\xc0\xa9"), "À©");  // This would be an overlong form.
  EXPECT_EQ(as_utf8(u"é😀"), "é😀");
  EXPECT_EQ(as_utf8(std::u16string{0xd83d, u'a', 0xde00}), "\ufffda\ufffd");
}

}  // namespace
}  // namespace teravox
