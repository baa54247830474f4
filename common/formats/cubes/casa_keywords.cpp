#include "common/formats/cubes/casa_keywords.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

Beam casa_beam(const AipsRecord& beam) {
  const auto degrees = [&](const char* name) {
    const AipsRecord angle = beam.record(name);
    const std::string unit = angle.text("unit");
    // Parsing a unit takes longer than all the rest, and a cube may have many thousand beams.
    static const std::map<std::string, double> usual{
        {"deg", 1}, {"arcsec", 1.0 / 3600}, {"\"", 1.0 / 3600}, {"'", 1.0 / 60}};
    const std::optional<double> size =
        usual.contains(unit) ? usual.at(unit) : unit_size(unit, "deg");
    if (!size) throw beam.damage("a beam's unit is not an angle");
    const double value = angle.number("value") * *size;
    return std::isfinite(value) ? value : 0;
  };
  return {degrees("major"), degrees("minor"), degrees("positionangle")};
}

/// A list with one channel, or with one Stokes plane, serves for all.
Beams casa_plane_beams(const AipsRecord& listed, const CubeMetadata& cube) {
  const double channels = listed.number("nChannels");
  const Index depth = cube.box.end.z;
  const Index stokes = listed.number("nStokes") > 1
                           ? stokes_plane_of(cube.axes->coordinates.cards, cube.axes->map)
                           : 0;
  const auto beam = [&](Index number) {
    return casa_beam(listed.record(fmt::format("*{}", number)));
  };
  Beams beams;
  if (channels == 1) {
    if (beam(stokes).is_valid()) beams.typical = beam(stokes);
  } else if (channels == static_cast<double>(depth)) {
    for (Index z = 0; z < depth; ++z) beams.per_channel.push_back(beam(z + depth * stokes));
    beams.typical = beams.typical_of({0, depth});
    if (!beams.typical) beams.per_channel.clear();
  } else {
    beams.warnings.push_back(fmt::format(
        "the beams are ignored: there are {} for {} channels; check the flux, or give --beam",
        channels, depth));
  }
  return beams;
}

/// These keywords came with a file that was imported, and may be stale.
void add_imported_keywords(const AipsRecord& imported, HeaderCards& cards) {
  constexpr std::size_t most_keywords = 1000;
  std::vector<std::string> names = imported.names();
  names.resize(lesser(names.size(), most_keywords));
  for (const std::string& name : names) {
    if (imported.is_text(name)) {
      cards.add_history(fmt::format("{:.40} = {:.200}", name, imported.text(name)));
    } else if (imported.is_number(name)) {
      cards.add_history(fmt::format("{:.40} = {}", name, imported.number(name)));
    }
  }
}

}  // namespace

AipsRecord table_keywords(AipsObject table) {
  if (table.type() != "Table") throw table.damage("it does not describe a table");
  table.count(table.version() > 2);  // This is the number of rows.
  table.count();                     // This is the order of bytes, which the tiles state again.
  if (table.text() != "PlainTable") throw table.damage("its table only refers to another");
  AipsObject description = table.object("TableDesc");
  for (int skipped = 0; skipped < 3; ++skipped) description.text();
  return AipsRecord(description.object("Record"));
}

void complete_casa_metadata(const AipsRecord& keywords, CubeMetadata& cube) {
  if (keywords.has("imageinfo")) {
    const AipsRecord about = keywords.record("imageinfo");
    if (about.has("perplanebeams")) {
      cube.beams = casa_plane_beams(about.record("perplanebeams"), cube);
    } else if (about.has("restoringbeam")) {
      const Beam beam = casa_beam(about.record("restoringbeam"));
      if (beam.is_valid()) cube.beams.typical = beam;
    }
  }
  const auto header = std::make_shared<HeaderCards>(*cube.file_header);
  header->append(brightness_cards(cube, cube.box.along(z_axis)));
  if (keywords.has("miscinfo")) add_imported_keywords(keywords.record("miscinfo"), *header);
  cube.file_header = header;
}

}  // namespace teravox
