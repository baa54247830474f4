#include "common/astro/new_grid.hpp"

#include <cmath>
#include <functional>

#include "common/astro/spectral.hpp"
#include "common/astro/wcs_cards.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

bool describes_z(std::string_view key) {
  return (key.size() == 6 && key.starts_with('C') && key.ends_with('3')) ||
         (key.starts_with('P') && key.substr(2).starts_with("3_")) ||
         (key.starts_with("PC") && key.ends_with("_3"));
}

bool describes_channels(std::string_view key) {
  return describes_z(key) ||
         is_among(key, {"RESTFRQ", "SPECSYS", "SSYSOBS", "SSYSSRC", "VELOSYS", "ZSOURCE", "MJDREF",
                        "MJDREFI", "MJDREFF", "JDREF", "DATEREF", "TIMESYS", "TIMEUNIT"});
}

/// The dates and the site of the observation stay those of the cube itself.
bool describes_sky(std::string_view key) {
  return !describes_channels(key) && !key.starts_with("DATE") && !key.starts_with("MJD") &&
         !key.starts_with("OBS");
}

/// The middle of a partial bin may lie beyond a table, which then goes on as its last step does.
double tabulated_value(const Wcs& wcs, double place, double inside) {
  if (const auto value = wcs.spectral_at(place)) return *value;
  const auto at = [&](Index channel) {
    return wcs.spectral_at(static_cast<double>(channel)).value_or(std::nan(""));
  };
  const Range channels{std::llround(inside), std::llround(place) + 1};
  const Index last = first_where(channels, [&](Index next) { return std::isnan(at(next)); }) - 1;
  return at(last) + (place - static_cast<double>(last)) * (at(last) - at(last - 1));
}

}  // namespace

NewGrid::NewGrid(const Wcs& wcs, Voxel shape, Point first, Point step)
    : cards_(wcs.cards()), shape_(shape) {
  for (const int axis : memory_order) {
    resample_axis(cards_, axis, first[axis], step[axis]);
    if (!wcs.is_tabulated() || axis != wcs.spectral_axis()) continue;
    std::vector<double> values;
    for (Index voxel = 0; voxel < shape[axis]; ++voxel) {
      const double place = first[axis] + step[axis] * static_cast<double>(voxel);
      values.push_back(tabulated_value(wcs, place, place - (std::abs(step[axis]) - 1) / 2));
    }
    tabulate(axis, wcs.spectral_type(), values);
  }
}

void NewGrid::tabulate(int axis, const std::string& spectral_type, std::span<const double> values) {
  tables_[axis] = {{1, std::ssize(values)}, {values.begin(), values.end()}};
  set_tabulated_axis(cards_, axis, spectral_type, spectral_unit(spectral_type));
}

void NewGrid::take_sky_of(const NewGrid& other) {
  const HeaderCards own = cards_.only(std::not_fn(describes_sky));
  cards_ = other.cards_.only(describes_sky);
  cards_.append(own);
  shape_ = {other.shape_.x, other.shape_.y, shape_.z};
}

void NewGrid::take_channels_of(const NewGrid& other, std::optional<double> rest_frequency_hz) {
  const std::string specsys = cards_.text("SPECSYS");
  cards_ = cards_.only(std::not_fn(describes_channels));
  if (!specsys.empty()) cards_.set_text("SPECSYS", specsys);
  cards_.append(other.cards_.only(describes_channels));
  if (rest_frequency_hz) cards_.set_number("RESTFRQ", *rest_frequency_hz);
  tables_ = other.tables_;
  shape_.z = other.shape_.z;
}

void NewGrid::set_channels(const LinearAxis& axis, Index count) {
  cards_ = cards_.only(std::not_fn(describes_z));
  cards_.set_text("CTYPE3", axis.type);
  cards_.set_text("CUNIT3", axis.unit);
  cards_.set_number("CRPIX3", 1);
  cards_.set_number("CRVAL3", axis.first);
  cards_.set_number("CDELT3", axis.step);
  tables_.erase(z_axis);
  shape_.z = count;
}

void NewGrid::set_channels(const std::string& spectral_type, std::span<const double> values) {
  cards_ = cards_.only(std::not_fn(describes_z));
  tabulate(z_axis, spectral_type, values);
  shape_.z = std::ssize(values);
}

void NewGrid::apply_to(CubeMetadata& cube) const {
  cube.box = cube.grid = box();
  adopt_standard_cards(cube, cards_, tables_);
}

void adopt_standard_cards(CubeMetadata& cube, const HeaderCards& cards,
                          const std::map<int, LookupTable>& tables) {
  const std::vector<std::string> assumed = cube.coordinate_warnings;
  const Voxel shape = cube.grid.end;
  cube.set_coordinates(std::make_shared<WorldAxes>(WorldAxes{
                           standard_coordinates(cards),
                           {{shape.x, shape.y, shape.z}, {0, 0, 0}, {x_axis, y_axis, z_axis}},
                           tables,
                           cards}),
                       {});
  // What was assumed of the old header is now written into the new one.
  cube.coordinate_warnings.insert(cube.coordinate_warnings.end(), assumed.begin(), assumed.end());
}

}  // namespace teravox
