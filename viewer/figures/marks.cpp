#include "viewer/figures/marks.hpp"

#include <QFileInfo>
#include <algorithm>
#include <cmath>

#include "common/formats/catalogues/catalogue.hpp"

namespace teravox::figures {
namespace {

constexpr std::size_t most_marks = 200'000;

/// NaN for no velocity, and far outside the cube for one beyond its channels.
double channel_of(double velocity, const std::string& convention, const CubeFacts& facts) {
  if (std::isnan(velocity)) return velocity;
  return facts.channel_at(velocity, convention).value_or(-1e9);
}

/// The convention in which both the catalogue and the cube have velocities, if there is one.
std::string shared_convention(Catalogue& catalogue, const CubeFacts& facts,
                              std::vector<std::string>& warnings) {
  if (best_for(catalogue.table().fields, Role::velocity).empty()) return "";
  try {
    catalogue.find_velocity();
  } catch (const Error& error) {
    warnings.push_back(
        std::string(error.what()) +
        ", so its rows are not in the 3D view. Choose its velocities, and load it again.");
    return "";
  }
  return std::ranges::count(facts.spectral_types(), catalogue.convention()) > 0
             ? catalogue.convention()
             : "";
}

}  // namespace

std::vector<Mark> marks_of_sources(const Table& sources) {
  std::vector<Mark> marks(static_cast<std::size_t>(sources.front().size()));
  for (const int axis : memory_order) {
    const auto column = [&](const char* suffix) -> const std::vector<double>& {
      const Column* found = find_column(sources, "xyz"[axis] + std::string(suffix));
      if (found == nullptr || found->values.size() != marks.size())
        throw Error("the service sent a damaged table");
      return found->values;
    };
    for (std::size_t row = 0; row < marks.size(); ++row) {
      marks[row].label = QString::number(row + 1);
      marks[row].place[axis] = column("")[row];
      marks[row].extent = marks[row].extent.with(
          axis, {std::llround(column("_min")[row]), std::llround(column("_max")[row]) + 1});
    }
  }
  return marks;
}

PlacedCatalogue place_catalogue(const std::string& path, const std::string& name,
                                const std::string& convention, const CubeFacts& facts) {
  const Wcs wcs(HeaderCards(facts.header().wcs_cards()));
  const std::optional<SkyFrame> frame = wcs.known_frame();
  if (!frame)
    throw Error("A catalogue needs a cube in a sky frame that can be converted, and this one has " +
                (wcs.has_sky() ? wcs.frame_text() : "none") + '.');
  const FrameChange from_icrs({}, *frame);

  Catalogue catalogue(path, name,
                      {.velocity_unit = convention.empty() ? "" : "kms", .convention = convention});
  PlacedCatalogue placed{{}, {{"ra", "deg", {}}, {"dec", "deg", {}}}, {}, {}};
  const std::string velocities = shared_convention(catalogue, facts, placed.warnings);
  const std::optional<int> names = catalogue.name_column();
  // A counterpart may lie just outside the cube.
  const Box near =
      facts.box().grown(20 + greater(facts.box().shape().x, facts.box().shape().y) / 10);
  Index skipped = 0;
  while (catalogue.next()) {
    const std::optional<SkyPosition> position = catalogue.position();
    skipped += position ? 0 : 1;
    const auto pixel = position ? wcs.pixel_at(from_icrs(*position)) : std::nullopt;
    if (!position || !pixel ||
        !near.contains(Voxel{std::llround(pixel->x), std::llround(pixel->y), near.begin.z}))
      continue;
    if (placed.marks.size() == most_marks)
      throw Error(
          name +
          " has over 200,000 rows in this field, which is too many to show; use teravox xmatch.");
    const std::string label = names ? catalogue.table().text(*names) : "";
    placed.marks.push_back(
        {{pixel->x, pixel->y,
          velocities.empty() ? blank
                             : channel_of(catalogue.velocity(velocities), velocities, facts)},
         label.empty() ? QString("row %1").arg(catalogue.row()) : shown(label)});
    placed.rows.push_back(catalogue.row());
    placed.positions[0].values.push_back(position->longitude_deg);
    placed.positions[1].values.push_back(position->latitude_deg);
  }
  const TableReader& table = catalogue.table();
  placed.warnings.insert(placed.warnings.end(), table.warnings.begin(), table.warnings.end());
  QStringList used;
  for (const int column : catalogue.position_columns()) used << shown(table.fields[column].name);
  if (const auto column = catalogue.velocity_column(); column && !velocities.empty())
    used << shown(table.fields[*column].name);
  placed.summary =
      QString("%1: %2 of %3 rows lie near the cube, and %4 have no position. Using %5.")
          .arg(QFileInfo(shown(name)).fileName(), QString::number(placed.marks.size()),
               QString::number(catalogue.row()), QString::number(skipped), used.join(", "));
  return placed;
}

}  // namespace teravox::figures
