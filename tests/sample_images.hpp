// A CASA and a MIRIAD image as bytes, for the readers' tests and as seeds for fuzzing. Each has
// 4 x 3 x 2 voxels that count up from 0, and a mask that hides the second.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace teravox::samples {

using Folder = std::map<std::string, std::string>;

inline void write_folder(const std::filesystem::path& path, const Folder& files) {
  std::filesystem::remove_all(path);
  for (const auto& [name, bytes] : files) {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << bytes;
  }
}

template <class... Numbers>
std::string big(Numbers... numbers) {
  const auto of_one = [](auto number) {
    const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
    return std::string(bytes.rbegin(), bytes.rend());
  };
  return (of_one(numbers) + ...);
}

inline std::string counting_floats() {
  std::string bytes;
  for (int value = 0; value < 24; ++value) bytes += big(static_cast<float>(value));
  return bytes;
}

inline Folder miriad_image() {
  std::string header;
  const auto add = [&](std::string name, const std::string& item) {
    name.resize(15);
    header += name + static_cast<char>(item.size()) + item;
    header.resize((header.size() + 15) / 16 * 16);
  };
  add("naxis", big(2, 3));
  const std::array types{"RA---SIN", "DEC--SIN", "FELO-HEL"};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string number = std::to_string(axis + 1);
    add("naxis" + number, big(2, 4 - axis));
    add("ctype" + number, big(1) + types.at(axis));
    add("crval" + number, big(5, 0, 0.5));
    add("cdelt" + number, big(5, 0, 1e-3));
    add("crpix" + number, big(4, 1.0F));
  }
  for (const char* name : {"restfreq", "bmaj", "bmin", "llrot", "obstime"})
    add(name, big(4, 0.01F));
  add("mask", big(2, 0x7ffffffd));
  return {{"header", header}, {"image", big(4) + counting_floats()}};
}

inline std::string aips_text(const std::string& text) {
  return big(static_cast<int>(text.size())) + text;
}

inline std::string aips_object(const std::string& type, int version, const std::string& content) {
  const std::string rest = aips_text(type) + big(version) + content;
  return big(static_cast<int>(rest.size()) + 4) + rest;
}

struct AipsField {
  std::string name;
  int type;
  std::string value;
};

inline std::string aips_record(const std::vector<AipsField>& fields) {
  std::string description = big(static_cast<int>(fields.size()));
  std::string values;
  for (const AipsField& field : fields) {
    description += aips_text(field.name) + big(field.type);
    if (field.type == 25) description += aips_object("RecordDesc", 2, big(0));
    if (field.type > 12 && field.type < 25) description += aips_object("IPosition", 1, big(1, -1));
    description += aips_text("");
    values += field.value;
  }
  return aips_object("TableRecord", 1, aips_object("RecordDesc", 2, description) + big(1) + values);
}

inline AipsField text(const std::string& name, const std::string& value) {
  return {name, 11, aips_text(value)};
}
inline AipsField number(const std::string& name, double value) { return {name, 8, big(value)}; }
inline AipsField record(const std::string& name, const std::vector<AipsField>& fields) {
  return {name, 25, aips_record(fields)};
}
inline AipsField numbers(const std::string& name, auto... values) {
  constexpr int count = sizeof...(values);
  return {name, 21,
          aips_object("Array<double>", 3, big(1, count, count, static_cast<double>(values)...))};
}
inline AipsField texts(const std::string& name, auto... values) {
  constexpr int count = sizeof...(values);
  return {name, 24,
          aips_object("Array<String>", 3, big(1, count, count) + (aips_text(values) + ...))};
}

inline std::string casa_tiling(int value_type, const std::string& tile) {
  const auto shape = [](const std::string& lengths) {
    return aips_object("IPosition", 1, big(3) + lengths);
  };
  const std::string files = big(1, true, 1, 0, 96);
  const std::string cube =
      big(1, 1) + aips_record({}) + big(false, 3) + shape(big(4, 3, 2)) + shape(tile) + big(0, 0);
  const std::string tiles =
      big(true, 0, 1, 1, value_type) + aips_text("map") + big(0, 3) + files + cube;
  return "\xbe\xbe\xbe\xbe" +
         aips_object("TiledCellStMan", 1, shape(tile) + aips_object("TiledStMan", 2, tiles));
}

/// Its Stokes axis has been taken out.
inline Folder casa_image() {
  const auto beam = [](const char* name) {
    const std::vector angle{number("value", 3), text("unit", "arcsec")};
    return record(name,
                  {record("major", angle), record("minor", angle), record("positionangle", angle)});
  };
  const AipsField coordinates = record(
      "coords",
      {record("direction0", {text("system", "J2000"), text("projection", "SIN"),
                             numbers("projection_parameters", 0, 0.1), numbers("crval", 1, 0.5),
                             numbers("crpix", 0, 0), numbers("cdelt", -1e-5, 1e-5),
                             numbers("pc", 1, 0, 0, 1), texts("units", "rad", "rad")}),
       numbers("pixelmap0", 0, 1),
       record("spectral1",
              {text("system", "BARY"), number("restfreq", 1.42e9), number("nativeType", 2),
               record("tabular", {texts("units", "Hz"), numbers("pixelvalues", 0, 1, 2),
                                  numbers("worldvalues", 1.4e9, 1.401e9, 1.403e9)})}),
       numbers("pixelmap1", 2), record("stokes2", {texts("stokes", "I", "Q", "V")}),
       numbers("pixelmap2", -1), numbers("pixelreplace2", 1),
       record("obsdate", {record("m0", {number("value", 60000.5)})})});
  const std::string keywords = aips_record(
      {coordinates, text("units", "Jy/beam"), text("Image_defaultmask", "m"),
       record("masks", {record("m", {text("name", "LCPagedMask"), text("mask", "././m")})}),
       record("miscinfo", {number("vobs", 3), text("origin", "a test")}),
       record("imageinfo", {record("perplanebeams", {number("nChannels", 2), number("nStokes", 1),
                                                     beam("*0"), beam("*1")})})});
  const std::string description = aips_object("TableDesc", 2, big(0, 0, 0) + keywords);
  return {
      {"table.dat", "\xbe\xbe\xbe\xbe" +
                        aips_object("Table", 2, big(1, 0) + aips_text("PlainTable") + description)},
      {"table.f0", casa_tiling(7, big(4, 3, 1))},
      {"table.f0_TSM0", counting_floats()},
      {"m/table.f0", casa_tiling(0, big(2, 3, 2))},
      {"m/table.f0_TSM0", "\xfd\xff\xff\xff"}};
}

}  // namespace teravox::samples
