// The parsers of what people type, and of the JSON files that they bring.

#include <gmock/gmock.h>

#include <fstream>
#include <numbers>

#include "common/commands/quantities.hpp"
#include "common/formats/settings/transfer_function_file.hpp"
#include "common/host/scratch_folder.hpp"
#include "common/protocol/framing.hpp"
#include "viewer/files/machine_file.hpp"

namespace teravox {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using wire::Quantity;

TEST(Quantities, AreReadInEverySpelling) {
  for (const auto& [text, value, unit] :
       std::vector<std::tuple<const char*, double, Quantity::Unit>>{
           {"12.5", 12.5, Quantity::VOXEL},
           {" 3pix", 3, Quantity::VOXEL},
           {"1e3", 1000, Quantity::VOXEL},
           {"187.5DEG", 187.5, Quantity::DEGREE},
           {"30 arcmin", 0.5, Quantity::DEGREE},
           {"36arcsec", 0.01, Quantity::DEGREE},
           {"3600mas", 0.001, Quantity::DEGREE},
           {"1rad", 180 / std::numbers::pi, Quantity::DEGREE},
           {"-0d30m", -0.5, Quantity::DEGREE},
           {"\u221200:30:00", -0.5, Quantity::SEXAGESIMAL},
           {"+12:30", 12.5, Quantity::SEXAGESIMAL},
           {"12h30m36s", 12.51, Quantity::HOUR},
           {"12.5h", 12.5, Quantity::HOUR},
           {"-5°30′", -5.5, Quantity::DEGREE},
           {"1.41ghz", 1.41e9, Quantity::HERTZ},
           {"2THz", 2e12, Quantity::HERTZ},
           {"\u22121200km/s", -1.2e6, Quantity::METRE_PER_SECOND},
           {"5m/s", 5, Quantity::METRE_PER_SECOND},
           {"21cm", 0.21, Quantity::METRE},
           {"30m", 30, Quantity::METRE},
           {"6563Angstrom", 6.563e-7, Quantity::METRE}}) {
    EXPECT_DOUBLE_EQ(read_quantity(text).value(), value) << text;
    EXPECT_EQ(read_quantity(text).unit(), unit) << text;
  }
}

TEST(Quantities, ThatAreNoneAreRefused) {
  for (const char* text : {"", "deg", "nan", "1e999", "1e308GHz", "3Jy", "3,5", "12:61:00", "12:-3",
                           "1:2:3:4", "5 parsec"})
    EXPECT_THAT([text] { read_quantity(text); }, ThrowsMessage<Error>(HasSubstr("cannot read")))
        << text;
}

TEST(Quantities, MakeRangesCountsAndSizes) {
  EXPECT_EQ(read_bounds("10:").low().value(), 10);
  EXPECT_FALSE(read_bounds("10:").has_high());
  EXPECT_EQ(read_bounds("12:30:00~12:36:00").high().value(), 12.6);
  EXPECT_EQ(read_counts("1, 2,3"), (Voxel{1, 2, 3}));
  EXPECT_THAT(read_picture_size("640X480", 1, 999), testing::ElementsAre(640, 480));
  EXPECT_THAT(read_picture_size("64", 1, 999), testing::ElementsAre(64, 64));
  for (const char* text : {"10", "1:2:3", "1.5:3", "1km/s:2km/s"})
    EXPECT_THROW(read_bounds(text), Error) << text;
  for (const char* text : {"1,2", "0,1,1", "1,2,x"}) EXPECT_THROW(read_counts(text), Error) << text;
  for (const char* text : {"x", "1x2x3", "1000x5"})
    EXPECT_THROW(read_picture_size(text, 1, 999), Error) << text;
}

TEST(JsonFiles, MayHaveCommentsAndBeUtf16) {
  using namespace std::string_literals;
  EXPECT_EQ(parse_json("\xef\xbb\xbf// mine\n{\"a\": 1}", "a test")["a"], 1);
  EXPECT_EQ(parse_json("\xff\xfe[\0\"\0\xe9\0\"\0]\0"s, "a test")[0], "é");
  EXPECT_EQ(parse_json("\xfe\xff\0[\0\"\0\xe9\0\"\0]"s, "a test")[0], "é");
  for (const std::string& text : {""s, "{"s, R"({"a": 1, "a": 2})"s, std::string(100'000, '[')})
    EXPECT_THROW(parse_json(text, "a test"), Error) << text.substr(0, 20);
}

TEST(TransferFunctionFiles, AreSortedAndChecked) {
  const auto read = [](const std::string& points) {
    return points_in_tree(parse_json(points, "a test"));
  };
  const TransferFunction function = read(
      R"([{"value": 2, "color": [1, 0, 0], "opacity": 1}, {"value": 1, "color": [0, 0, 1], "opacity": 0}])");
  EXPECT_EQ(function.front().value, 1);
  EXPECT_EQ(function.back().opacity, 1);
  for (const char* points : {"[]", "[1]", R"([{"value": 1, "color": [0, 0], "opacity": 0}])",
                             R"([{"value": 1, "color": [0, 0, 0], "opacity": 2}])"})
    EXPECT_THROW(read(points), Error) << points;
}

TEST(MachineFiles, ReadBackAndRefuseAMisspeltFigure) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/machine.json";
  Machine machine;
  machine.backend = "cpu";
  machine.disk_bytes_per_s = 1.25e9;
  std::string text = machine_text(machine);
  std::ofstream(path) << text;
  EXPECT_EQ(read_machine(path).disk_bytes_per_s, 1.25e9);
  std::ofstream(path) << text.replace(text.find("disk"), 4, "dsik");
  EXPECT_THAT([&] { read_machine(path); }, ThrowsMessage<Error>(HasSubstr("disk_bytes_per_s")));
}

TEST(Failures, NameTheirFieldForEachCallerToSpell) {
  const Error error =
      to_error(to_failure(field_error("rest_freq", " must be above 0", Fault::usage)));
  EXPECT_STREQ(error.what(), "--rest-freq must be above 0");
  EXPECT_EQ(error.field(), "rest_freq");
  EXPECT_EQ(error.calling_field("rest_freq="), "rest_freq= must be above 0");
  EXPECT_EQ(Error("--odd.fits: no such file").calling_field("name"), "--odd.fits: no such file");
}

}  // namespace
}  // namespace teravox
