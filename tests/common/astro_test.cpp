// Angles, units and frames. The positions and sizes are astropy's.

#include <gtest/gtest.h>

#include "common/astro/angles.hpp"
#include "common/astro/brightness.hpp"
#include "common/astro/header_cards.hpp"
#include "common/astro/sky_frames.hpp"
#include "common/astro/units.hpp"
#include "common/base/error.hpp"
#include "common/base/secrets.hpp"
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

TEST(Units, AreReadInEverySpelling) {
  for (const auto& [text, name, base, size] :
       std::vector<std::tuple<const char*, std::string, const char*, double>>{
           {"DEGREES", "deg", "deg", 1},
           {"\"", "arcsec", "deg", 1.0 / 3600},
           {"mhz", "MHz", "Hz", 1e6},
           {"mHz", "mHz", "Hz", 1e-3},
           {"KM S-1", "km s-1", "m/s", 1e3},
           {"Metres/sec", "m s-1", "m/s", 1},
           {"kms-1", "km s-1", "m/s", 1e3},
           {"\u00b5m", "um", "m", 1e-6},
           {"\xc5", "Angstrom", "m", 1e-10},
           {"AA", "Angstrom", "m", 1e-10},
           {"mJansky", "mJy", "Jy", 1e-3},
           {"JY/B*M/S", "Jy beam-1 m s-1", "Jy beam-1 km s-1", 1e-3},
           {"Jy/beam.km/s", "Jy beam-1 km s-1", "Jy beam-1 m s-1", 1e3},
           {"K (Ta*) km/s", "K km s-1", "K m/s", 1e3},
           {"Jy/arcsec²", "Jy arcsec-2", "Jy/sr", 42545170296.1522},
           {"erg/(s cm^{2} A)", "erg s-1 cm-2 Angstrom-1", "W m-3", 1e7},
           {"10**(-20)*erg/s/cm**2/Angstrom", "10**-20 erg s-1 cm-2 Angstrom-1", "W m-3", 1e-13},
           {"1E-17 erg/s/cm^2/Ang/spaxel", "10**-17 erg s-1 cm-2 Angstrom-1 pixel-1",
            "W m-3 pixel-1", 1e-10}}) {
    const Unit unit = parse_unit(text).value_or(Unit{});
    EXPECT_EQ(unit.name, name);
    EXPECT_NEAR(unit.in(base).value_or(0), size, 1e-13 * size) << text;
  }
  for (const char* text : {"", "3", "(m", "m)", "m//s", "m/", "m**", "W.U. (see note)", "0 m",
                           "-1 m", "1e300 1e300 m"})
    EXPECT_FALSE(parse_unit(text)) << text;
}

TEST(Units, OfAKnownQuantityMayHaveAnyPunctuationOrAnyStandardName) {
  EXPECT_EQ(unit_size("km_s", "m/s"), 1e3);
  EXPECT_EQ(unit_size("ms", "m/s"), 1);
  EXPECT_EQ(unit_size("ms", "s"), 1e-3);
  EXPECT_DOUBLE_EQ(unit_size("cm/s", "m/s").value_or(0), 0.01);
  EXPECT_DOUBLE_EQ(unit_size("[mrad]", "deg").value_or(0), 0.057295779513082325);
  for (const char* text : {"Hz", "deg/s", "(", ""}) EXPECT_FALSE(unit_size(text, "deg")) << text;
}

TEST(BrightnessUnits, AreRespeltAndGiveTheirMeasure) {
  using enum Brightness;
  for (const auto& [given, text, measure, multiple, is_assumed] :
       std::vector<std::tuple<const char*, const char*, std::optional<Brightness>, double, bool>>{
           {"JY/BEAM", "Jy beam-1", jansky_per_beam, 1, false},
           {"MJY/BEAM", "mJy beam-1", jansky_per_beam, 1e-3, true},
           {"MJy/beam", "MJy beam-1", jansky_per_beam, 1e6, false},
           {"MJY/SR", "MJY/SR", jansky_per_steradian, 1e6, true},
           {"Jansky per pixel", "Jy pixel-1", jansky_per_pixel, 1, false},
           {"K (Tmb)", "K", kelvin, 1, false},
           {"MK", "MK", kelvin, 1e6, true},
           {"Jy", "Jy", std::nullopt, 1, false},
           {"m/beam", "m/beam", std::nullopt, 1, false}}) {
    const BrightnessUnit unit(given);
    EXPECT_EQ(unit.text, text);
    EXPECT_EQ(unit.measure, measure) << given;
    EXPECT_DOUBLE_EQ(unit.multiple, multiple) << given;
    EXPECT_EQ(!unit.parsed.value_or(Unit{}).assumption.empty(), is_assumed) << given;
  }
}

TEST(SkyFrames, GalacticIsAstropys) {
  const SkyFrame frame{SkyFrame::System::galactic};
  for (const auto& [galactic, icrs] : std::vector<std::pair<SkyPosition, SkyPosition>>{
           {{0, 0}, {266.404988286545, -28.936177761791}},
           {{200, -75}, {28.750489800813, -22.885866262931}},
           {{96, 89.5}, {193.114960429034, 27.573793667606}}}) {
    EXPECT_LT(separation_deg(FrameChange(frame, {})(galactic), icrs), 1e-9);
    EXPECT_LT(separation_deg(FrameChange({}, frame)(icrs), galactic), 1e-9);
  }
  EXPECT_NEAR(separation_deg({359.5, 0}, {0.5, 0}), 1, 1e-12);
}

TEST(SkyFrames, AreReadFromASystemAnEquinoxOrBoth) {
  for (const auto& [given, text] :
       std::vector<std::pair<const char*, const char*>>{{"", "ICRS"},
                                                        {"icrs 2000", "ICRS"},
                                                        {"eq_FK5 J2000.0", "FK5 2000"},
                                                        {"1950.0", "FK4 1950"},
                                                        {"1990", "FK5 1990"},
                                                        {"J1975", "FK5 1975"},
                                                        {"fk4", "FK4 1950"},
                                                        {"B1900", "FK4 1900"},
                                                        {"FK4 epoch=B1975", "FK4 1950 epoch=1975"},
                                                        {"Gal 2000", "GALACTIC"},
                                                        {"ecl_FK5", "ECLIPTIC 2000"}}) {
    const SkyFrame frame = SkyFrame::parse(given).value_or(SkyFrame{});
    EXPECT_EQ(frame.text(), text);
    const SkyPosition there = FrameChange({}, frame)({12.5, -67});
    EXPECT_LT(separation_deg(FrameChange(frame, {})(there), {12.5, -67}), 1e-3 / 3600) << text;
  }
  for (const char* given : {"GAPPT", "ecl_FK4", "FK4 FK5", "1950 2000", "12"})
    EXPECT_FALSE(SkyFrame::parse(given)) << given;
}

TEST(HeaderCards, ContinueLongTextAndReplaceItWhole) {
  const std::string name = std::string(66, 'a') + "'s " + std::string(150, 'b') + " &";
  HeaderCards cards;
  cards.set_long_text("OBJECT", name);
  cards.set_text("BUNIT", "K");
  HeaderCards other;
  other.set_text("OBJECT", "short");
  other.set_text("LAST", "one");
  other.append(HeaderCards(cards.bytes()));
  EXPECT_EQ(other.text("OBJECT"), name);
  other.set_text("OBJECT", "short");
  cards.erase("OBJECT");
  EXPECT_EQ((other.bytes() + cards.bytes()).find("CONTINUE  "), std::string::npos);
}

TEST(Secrets, AreFoundAndTakenOut) {
  EXPECT_TRUE(holds_a_secret("x teravox://a:1/?sha256=ab&token=0123 y"));
  EXPECT_FALSE(holds_a_secret("https://archive/?token=0123456789abcdef teravox://"));
  EXPECT_STREQ(Error("teravox://a:1/?token=0123abcd: no such file").what(),
               "teravox://a:1/?token=...: no such file");
  keep_secret("5ec2e75ec2e75ec2e7");
  EXPECT_TRUE(holds_a_secret("a,5ec2e75ec2e75ec2e7"));
  EXPECT_EQ(without_secrets("it has 5ec2e75ec2e75ec2e7."), "it has ....");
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
