#include "common/astro/spectral_change.hpp"

#include <cmath>

#include "common/astro/new_grid.hpp"
#include "common/astro/spectral.hpp"
#include "common/astro/wcs_cards.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {

void change_spectral_type(CubeMetadata& cube, const std::string& type) {
  const std::shared_ptr<const Wcs> old = cube.wcs;
  if (spectral_unit(type) == nullptr)
    throw Error("'" + printable(type.substr(0, 40)) + "' is not a spectral type", Fault::usage);
  if (old->channel_type().empty()) throw Error(cube.name + " has no usable spectral axis");
  if (type == old->channel_type()) return;

  // This also finds out whether the rest frequency is needed, and missing.
  LookupTable table{{1, cube.grid.end.z}, {}};
  for (Index z = 0; z < cube.grid.end.z; ++z) {
    const double value = old->spectral_at(static_cast<double>(z)).value_or(std::nan(""));
    table.coordinates.push_back(
        convert_spectral(value, old->channel_type(), type, old->rest_frequency_hz()));
  }
  const std::optional<HeaderCards> described = old->cards_as(type);
  HeaderCards cards = described.value_or(old->cards());
  std::map<int, LookupTable> tables;
  if (!described) {
    set_tabulated_axis(cards, z_axis, type, spectral_unit(type));
    tables[z_axis] = std::move(table);
  }
  adopt_standard_cards(cube, cards, tables);
}

}  // namespace teravox
