// Small cubes and catalogues as bytes, for the parsers' tests and as seeds for fuzzing.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/tables/table.hpp"
#include "common/host/descriptor.hpp"

namespace teravox {

/// A file that lies in memory, and has a path for as long as this lives.
inline Descriptor file_of(std::string_view bytes) {
  Descriptor file(::memfd_create("sample", 0));
  if (::write(file.number(), bytes.data(), bytes.size()) != std::ssize(bytes))
    throw Error(errno_text());
  return file;
}

/// Takes cards with semicolons between them, such as "BUNIT='K';BZERO=3".
inline HeaderCards cards_of(std::string_view settings) {
  std::string cards;
  for (const std::string_view setting : split(settings, ';')) {
    std::string card(setting.substr(0, setting.find('=')));
    card.resize(8, ' ');
    const std::string_view value = setting.substr(setting.find('=') + 1);
    card +=
        "= " +
        std::string(value.starts_with('\'') ? 0 : 20 - lesser<std::size_t>(20, value.size()), ' ') +
        std::string(value);
    card.resize(fits_card_bytes, ' ');
    cards += card;
  }
  return HeaderCards(cards);
}

/// A FITS cube of 4 x 3 x 2 bytes, which count up from 0. `more` adds cards, or replaces them.
inline std::string sample_cube(std::string_view more = "OBJECT='sample'") {
  HeaderCards cards = cards_of(
      "SIMPLE=T;BITPIX=8;NAXIS=3;NAXIS1=4;NAXIS2=3;NAXIS3=2;CTYPE1='RA---SIN';CRVAL1=30;CRPIX1=1;"
      "CDELT1=-0.01;"
      "CTYPE2='DEC--SIN';CRVAL2=10;CRPIX2=1;CDELT2=0.01;CTYPE3='FREQ';CRVAL3=1.4E9;CRPIX3=1;CDELT3="
      "1E6");
  cards.append(cards_of(more));
  std::string data(HeaderCards::block_bytes, '\0');
  for (char value = 0; value < 24; ++value) data[value] = value;
  return cards.bytes() + data;
}

inline std::string sample_cube_with_tables() {
  return sample_cube(
             "CTYPE3='FREQ-TAB';CUNIT3='MHz';CRVAL3=1;CDELT3=1;PS3_0='WCS-TAB';PS3_1='COORDS'") +
         fits_table(
             {{"BMAJ", "arcmin", {3, 6}}, {"BMIN", "ARCSEC", {36, 36}}, {"BPA", "", {0, 45}}},
             "BEAMS", {}) +
         fits_table({{"COORDS", "MHz", {1400, 1407}}}, "WCS-TAB", {}, true);
}

/// Each has one row, at a right ascension of 187.5 degrees and a declination of -0.5.
inline std::vector<std::string> sample_catalogues() {
  using namespace std::string_literals;
  const Table table{{"ra", "deg", {187.5}}, {"dec", "deg", {-0.5}}, {"v_rad", "km/s", {900}}};
  const std::string fields =
      R"(<VOTABLE><RESOURCE><TABLE><FIELD name="a" ucd="pos.eq.ra" datatype="float"/>)"
      R"(<FIELD name="b" ucd="pos.eq.dec" datatype="float"/><DATA>)";
  const std::string end = "</DATA></TABLE></RESOURCE></VOTABLE>";
  const std::string named = "ra dec\n3.2724923474893677 -0.008726646259971648\n";
  // NOLINTBEGIN(*-suspicious-missing-comma): a sample may take several lines.
  return {
      "ra,dec\r\n187.5,-0.5\r\n",
      "My sources\n\nName;RAJ2000;DEJ2000\n\"a;b\";187,5;\u22120,5\n",
      "\\EQUINOX = 'J2000'\n|  ra |  dec|\n|  dou|  dou|\n|  deg|  deg|\n 187.5  -0.5\n",
      "Byte-by-byte Description\n----\nBytes\n----\n1-2 I2 h RAh (J2000)\n3-4 I2 min RAm ?=9\n"
      "5 A1 --- DE-\n6 I1 deg DEd\n7-8 I2 arcmin DEm\n----\nNote (1): none\n----\n1230-030\n",
      "#  1 FLUX [count]\n#  3 ALPHA_J2000 [deg]\n#  4 DELTA_J2000 [deg]\n1 2 187.5 -0.5\n",
      "#|name|coord1 (ICRS,J2000/2000)\n-|----|----\n1|A 1|12 30 00 -00 30 00\n",
      "#  name  id     ra   dec  flag\n   A B1   1  187.5  -0.5\n",
      "# %ECSV 1.0\n# ---\n# meta:\n#   __serialized_columns__:\n#     c: {frame: fk5, equinox: "
      "{jd1: 2451545, jd2: 0}}\nc.ra c.dec\n187.5 -0.5\n",
      "# ra dec\n12:30:00 -00:30:00\n",
      "_RAJ2000\t_DEJ2000\n\"h:m:s\"\t\"d:m:s\"\n-----\t-----\n12 30 00\t-00 30 00\n",
      "\xff\xfer\0a\0,\0d\0e\0\n\0"s + "1\0"s + "8\0"s + "7\0.\0"s + "5\0,\0-\0.\0"s + "5\0"s,
      "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: ra, description: 'unit: deg, once', unit: rad}\n"
      "# - name: dec\n#   unit: 'rad'\n" +
          named,
      "# %ECSV 1.0\n# - {name: ra, unit: rad, description: a: b}\n# - {name: dec,\n#   unit: "
      "rad},,\n" +
          named,
      votable_head(table, "T", "") + votable_rows(table) + std::string(votable_end),
      fields + R"(<BINARY><STREAM encoding="base64">QzuAAL8AAAA=</STREAM></BINARY>)" + end,
      fields + R"(<BINARY2><STREAM encoding="base64">AEM7gAC/AAAA</STREAM></BINARY2>)" + end,
      cards_of("SIMPLE=T;BITPIX=8;NAXIS=0").bytes() + fits_table(table, "T", {})};
  // NOLINTEND(*-suspicious-missing-comma)
}

}  // namespace teravox
