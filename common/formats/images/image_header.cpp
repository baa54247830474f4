#include "common/formats/images/image_header.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/astro/spectral.hpp"
#include "common/astro/wcs_cards.hpp"
#include "common/formats/tables/table.hpp"

namespace teravox {
namespace {

/// The layout of CASA's tables, which other programs read too.
std::string beams_table(const Beams& beams, Range channels) {
  using Type = Column::Type;
  Table table{{"BMAJ", "arcsec", {}, Type::float32},
              {"BMIN", "arcsec", {}, Type::float32},
              {"BPA", "deg", {}, Type::float32},
              {"CHAN", "", {}, Type::int32},
              {"POL", "", {}, Type::int32}};
  for (Index z = channels.begin; z < channels.end; ++z) {
    // This is CASA's placeholder for a flagged channel. It refuses a table that holds NaN.
    constexpr double smallest = std::numeric_limits<float>::min() / 3600.0;
    const Beam beam = beams.of_channel(z).value_or(Beam{smallest, smallest, 0});
    table[0].values.push_back(3600 * beam.major_deg);
    table[1].values.push_back(3600 * beam.minor_deg);
    table[2].values.push_back(beam.position_angle_deg);
    table[3].values.push_back(static_cast<double>(z - channels.begin));
    table[4].values.push_back(0);
  }
  HeaderCards cards;
  cards.set_integer("NCHAN", channels.size());
  cards.set_integer("NPOL", 1);
  return fits_table(table, "BEAMS", cards);
}

/// Describes the spectral axis by a table of its values, which is returned.
std::string tabulate(HeaderCards& cards, const Wcs& wcs, const Sampling& sampling,
                     const std::string& type) {
  const int axis = wcs.spectral_axis();
  Column column{"COORDS", spectral_unit(type), {}};
  for (Index pixel = 0; pixel < sampling.count[axis]; ++pixel) {
    const double native =
        wcs.spectral_at(sampling.first[axis] + static_cast<double>(pixel) * sampling.step[axis])
            .value_or(std::nan(""));
    column.values.push_back(
        convert_spectral(native, wcs.spectral_type(), type, wcs.rest_frequency_hz()));
  }
  set_tabulated_axis(cards, axis, type, column.unit);
  return fits_table({column}, "WCS-TAB", {}, true);
}

}  // namespace

ImageHeader header_for(const CubeMetadata& cube, const Sampling& sampling,
                       const std::vector<int>& axes, int image_axes,
                       const std::string& spectral_type) {
  const Wcs& wcs = *cube.wcs;
  // An image stays one: distortion terms, for example, cannot be read with a third axis.
  if (axes == std::vector{x_axis, y_axis, z_axis} && cube.grid.end.z == 1 &&
      wcs.cards().text("CTYPE3").empty() && !wcs.is_tabulated()) {
    return header_for(cube, sampling, {x_axis, y_axis}, 2, spectral_type);
  }
  const auto keeps = [&](int axis) { return std::ranges::count(axes, axis) > 0; };
  const std::string type = spectral_type.empty() ? wcs.spectral_type() : spectral_type;
  const std::optional<HeaderCards> described = wcs.cards_as(type);
  ImageHeader header{{}, described.value_or(wcs.cards()), {}};
  for (const int axis : memory_order)
    resample_axis(header.cards, axis, sampling.first[axis], sampling.step[axis]);
  if (!described && keeps(wcs.spectral_axis()))
    header.extensions = tabulate(header.cards, wcs, sampling, type);
  header.cards = arrange_axes(header.cards, axes);
  for (int index = 0; index < image_axes; ++index)
    header.shape.push_back(axes[index] == no_axis ? 1 : sampling.count[axes[index]]);

  const double first = sampling.first.z - (sampling.step.z - 1) / 2;
  const Range channels =
      overlap({std::llround(first),
               std::llround(first + sampling.step.z * static_cast<double>(sampling.count.z))},
              cube.box.along(z_axis));
  header.cards.append(brightness_cards(cube, channels));
  if (!cube.beams.per_channel.empty() && keeps(z_axis) && sampling.step.z == 1 &&
      channels.size() > 1) {
    header.cards.set_flag("CASAMBM", true, "Each channel's beam is in the BEAMS table");
    header.extensions += beams_table(cube.beams, channels);
  }
  return header;
}

}  // namespace teravox
