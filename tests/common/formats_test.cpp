// The readers of cubes and catalogues, on files that the test spells out.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/formats/catalogues/catalogue.hpp"
#include "common/formats/catalogues/text_records.hpp"
#include "common/formats/cubes/cube_reader.hpp"
#include "common/transport/archive.hpp"
#include "tests/sample_files.hpp"

namespace teravox {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The file is gone by the time that the metadata are used.
CubeMetadata metadata_of(const std::string& bytes) {
  return open_cube({file_of(bytes).path(), "c.fits"})->metadata();
}

TEST(CubeReader, ScalesAndBlanksABox) {
  const Descriptor file = file_of(sample_cube("BSCALE=0.5;BZERO=100;BLANK=18"));
  const Box box{{1, 1, 0}, {3, 2, 2}};
  std::vector<float> values(4);
  ThreadPool pool(1);
  open_cube({file.path(), "c.fits"})->read(box, values.data(), box.strides(), pool);
  EXPECT_THAT(values, ElementsAre(102.5, 103, 108.5, testing::IsNan()));
}

TEST(CubeReader, RefusesToReadVoxelsOfADamagedType) {
  const Descriptor file = file_of(sample_cube("BITPIX=8 bits"));
  const auto read = [&] {
    float value = 0;
    ThreadPool pool(1);
    open_cube({file.path(), "c.fits"})->read(box_of_voxel({}), &value, {1, 1, 1}, pool);
  };
  EXPECT_THAT(read, ThrowsMessage<Error>(HasSubstr("BITPIX is '8 bits'")));
}

TEST(CubeReader, UnderstandsEachSpellingOfASpectralAxis) {
  for (const auto& [cards, type, second] :
       std::vector<std::tuple<const char*, const char*, double>>{
           {"CTYPE3='frequency'", "FREQ", 1.401e9},
           {"CTYPE3='FREQ;CUNIT3='kHz;CDELT3=2E6;SPECSYS='LSRK;RADESYS='ICRS'", "FREQ", 1.402e12},
           {"CUNIT3='GHZ';CRVAL3='1.4';CDELT3=1D-3", "FREQ", 1.401e9},
           {"CTYPE3='';CUNIT3='KM/SEC';CRVAL3=900;CDELT3=5", "VRAD", 905e3},
           {"CTYPE3='VOPT-HEL';CRVAL3=0;CD3_3=-200", "VOPT", -200},
           {"CTYPE3='LAMBDA';CUNIT3='Angstroms';CRVAL3=6000;CDELT3=2", "WAVE", 6.002e-7}}) {
    const CubeMetadata cube = metadata_of(sample_cube(cards));
    EXPECT_EQ(cube.wcs->spectral_type(), type) << cards;
    EXPECT_NEAR(cube.wcs->spectral_at(1).value_or(0), second, 1e-12 * std::abs(second)) << cards;
  }
}

TEST(CubeReader, WarnsOfCoordinatesThatItCannotUse) {
  for (const auto& [cards, cause] : std::vector<std::pair<const char*, const char*>>{
           {"CDELT3='wide'", "CDELT3 is 'wide'"},
           {"CDELT1=0", "CDELT1 is 0"},
           {"PC1_1=1;PC1_2=2;PC2_1=2;PC2_2=4", "singular"},
           {"RESTFRQ=1420.4", "RESTFRQ is 1420.4"},
           {"CTYPE3='FREQ-TAB';PS3_0='GONE';PS3_1='COORDS'", "table is missing"}})
    EXPECT_THAT(metadata_of(sample_cube(cards)).coordinate_warnings, Contains(HasSubstr(cause)));
}

TEST(CubeReader, RefusesWhatIsNoCube) {
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, const char*>>{
           {"", "empty"},
           {"ra,dec", "not a FITS file"},
           {sample_cube("NAXIS3=9999"), "c.fits"},
           {sample_cube("NAXIS1=999999999999"), "c.fits"},
           {sample_cube("NAXIS=0").substr(0, 2880), "no image"}})
    EXPECT_THAT([file = bytes] { metadata_of(file); }, ThrowsMessage<Error>(HasSubstr(cause)));
}

TEST(CubeMetadata, KeepsItsTablesSoThatOverridesNeedNoFile) {
  CubeMetadata cube = metadata_of(sample_cube_with_tables());
  cube.set_coordinates(cube.axes, {1.42e9, ""});
  EXPECT_EQ(cube.wcs->rest_frequency_hz(), 1.42e9);
  EXPECT_DOUBLE_EQ(cube.wcs->spectral_at(0.5).value_or(0), 1403.5e6);
  const Beam beam = cube.beams.of_channel(1).value_or(Beam{});
  EXPECT_DOUBLE_EQ(beam.major_deg, 0.1);
  EXPECT_DOUBLE_EQ(beam.minor_deg, 0.01);
}

TEST(CubeMetadata, SaysWhenADamagedTableMayHaveHeldTheBeams) {
  const std::string whole = sample_cube_with_tables();
  for (const std::string_view setting :
       {"BITPIX='8", "NAXIS=two", "NAXIS1=-1", "NAXIS1=24\t", "NAXIS2=x", "NAXIS2=2.0",
        "NAXIS2=99999999999999999999", "PCOUNT=1 2", "GCOUNT=", "TFIELDS=20000000"}) {
    SCOPED_TRACE(setting);
    const std::string key(setting.substr(0, setting.find('=')));
    std::string bytes = whole;
    bytes.replace(bytes.find(fmt::format("{:8}=", key), bytes.find("XTENSION")), fits_card_bytes,
                  fmt::format("{:8}= {:70}", key, setting.substr(key.size() + 1)));
    const Beams beams = metadata_of(bytes).beams;
    EXPECT_FALSE(beams.of_channel(1));
    EXPECT_THAT(beams.warnings, ElementsAre(HasSubstr("HDU 1 is damaged or cut short (" + key)));
  }
}

TEST(Catalogues, GiveTheSamePositionInEveryFormat) {
  for (const std::string& bytes : sample_catalogues()) {
    SCOPED_TRACE(bytes.substr(0, 200));
    const Descriptor file = file_of(bytes);
    Catalogue catalogue(file.path(), "sample", {});
    ASSERT_TRUE(catalogue.next());
    EXPECT_LT(separation_deg(catalogue.position().value_or(SkyPosition{}), {187.5, -0.5}), 1e-12);
    EXPECT_FALSE(catalogue.next());
  }
}

TEST(Catalogues, ThatAreDoubtfulAreRefusedWithTheCause) {
  for (const auto& [bytes, cause] : std::vector<std::pair<const char*, const char*>>{
           {"x,y\n1,2\n", "it has x, y"},
           {"ra,dec\n1,91\n", "impossible"},
           {"ra,dec\n1,\"2\n", "never closed"},
           {"ra_1950,dec_2000\n1,2\n", "frame"},
           {"<VOTABLE><RESOURCE>", "sample"},
           {"# %ECSV 1.0\n# meta:\n#   c: {__class__: SkyCoord, frame: 'gcrs'}\nra dec\n1 2\n",
            "frame gcrs"}}) {
    const auto read = [file = std::make_shared<Descriptor>(file_of(bytes))] {
      for (Catalogue catalogue(file->path(), "sample", {}); catalogue.next();)
        static_cast<void>(catalogue.position());
    };
    EXPECT_THAT(read, ThrowsMessage<Error>(HasSubstr(cause))) << bytes;
  }
}

TEST(TextRecords, KeepWhatIsQuoted) {
  Record record;
  record.read(" a , \"b,\"\"c\"\"\nd\",\r\nnext", ',');
  EXPECT_THAT(record.cells, ElementsAre("a", "b,\"c\"\nd", ""));
  EXPECT_EQ(record.lines, 2);
  record.read("1 \t 2\r3", ' ');
  EXPECT_THAT(record.cells, ElementsAre("1", "2"));
}

struct Nested {
  std::vector<CubeOrigin> origins;
  std::array<std::string, 2> pair;
  Box box;
};

TEST(Archive, CarriesEveryMemberOfAStruct) {
  const Nested sent{{{"a", "b", "c", "d"}, {"", "e"}}, {"f", "g"}, {{1, 2, 3}, {4, 5, 6}}};
  Bytes bytes = pack(sent);
  const auto got = unpack<Nested>(bytes);
  EXPECT_EQ(std::tie(got.origins, got.pair, got.box), std::tie(sent.origins, sent.pair, sent.box));
  bytes.pop_back();
  EXPECT_THROW(unpack<Nested>(bytes), Error);
}

}  // namespace
}  // namespace teravox
