#include "kernels/portable/zone_sorting.cuh"

#include "kernels/portable/sort.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

struct MakeKey {
  Zones zones;
  const SkyRow* rows;
  std::uint32_t* keys;
  std::uint32_t* order;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    keys[place.x] =
        Zones::key(zones.zone_of(rows[place.x].dec_deg), Zones::cell_of(rows[place.x].ra_deg));
    order[place.x] = static_cast<std::uint32_t>(place.x);
  }
};

struct Reorder {
  const SkyRow* rows;
  const std::uint32_t* order;
  SkyRow* sorted;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const { sorted[place.x] = rows[order[place.x]]; }
};

struct FindBoundary {
  const std::uint32_t* keys;
  Index count;
  int* boundaries;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const std::uint32_t first_key = Zones::key(static_cast<int>(place.x), 0);
    boundaries[place.x] = static_cast<int>(
        first_where({0, count}, [&](Index row) { return keys[row] >= first_key; }));
  }
};

}  // namespace

Zones zones_for(const ZoneMatch& request) {
  double low = 90;
  double high = -90;
  double west = 360;
  double east = 0;
  for (const SkyRow& row : request.a) {
    west = lesser(west, row.ra_deg);
    east = greater(east, row.ra_deg);
    low = lesser(low, row.dec_deg);
    high = greater(high, row.dec_deg);
  }
  const double reach = reach_of(request.rule);
  double margin = reach;
  if (!request.rule.counts_all) {
    // A radius may be far wider than a crowd, and zones beyond both lists would stay empty.
    const auto [lowest, highest] = std::ranges::minmax(request.b, {}, &SkyRow::dec_deg);
    margin =
        lesser(reach, greater(0.0, greater(low - lowest.dec_deg, highest.dec_deg - high)) + 1e-6);
  }
  const double span = high - low + 2 * margin;
  const Index rows = std::ssize(request.b);
  double count = lesser(span / reach, static_cast<double>(rows) / Zones::rows_per_zone);
  // If windows are nearly empty even in higher zones, those spare most rows a second zone.
  constexpr double reaches_per_zone = 16;
  if (static_cast<double>(rows) * reaches_per_zone * 2 * reach * reach < span * (east - west) / 4)
    count = lesser(count, span / (reaches_per_zone * reach));
  // The nearest row of a crowd lies far within the radius, so lower zones find it sooner.
  if (!request.rule.counts_all) count = greater(count, std::sqrt(static_cast<double>(rows)) / 2);
  count = std::floor(clamped(count, 1.0, double{Zones::most}));
  return {low - margin, count / span, static_cast<int>(count)};
}

std::vector<int> windows_for(const Zones& zones, double reach) {
  std::vector<int> windows(static_cast<std::size_t>(zones.count));
  for (int zone = 0; zone < zones.count; ++zone) {
    const double furthest = greater(std::abs(zones.first_deg + zone / zones.per_deg),
                                    std::abs(zones.first_deg + (zone + 1) / zones.per_deg)) +
                            1e-12;
    windows[zone] = furthest + reach >= 90
                        ? Zones::cells
                        : Zones::cell_of(std::asin(lesser(1.0, sine(reach) / sine(90 - furthest))) /
                                         radians_per_degree) +
                              2;
  }
  return windows;
}

SortedRows::SortedRows(Resources& resources, std::span<const SkyRow> given, const Zones& zones)
    : count(std::ssize(given)), keys(resources, count), rows(resources, count) {
  const SkyRow* const unsorted = on_device(resources, given);
  DeviceArray<std::uint32_t> order(resources, count);
  for_each_place(resources, list_of(count), MakeKey{zones, unsorted, keys.data(), order.data()});
  sort_by_key(resources, keys.data(), order.data(), count);
  for_each_place(resources, list_of(count), Reorder{unsorted, order.data(), rows.data()});
  finish(resources);
}

DeviceArray<int> SortedRows::boundaries(Resources& resources, const Zones& zones) {
  DeviceArray<int> firsts(resources, zones.count + 1);
  for_each_place(resources, list_of(zones.count + 1),
                 FindBoundary{keys.data(), count, firsts.data()});
  return firsts;
}

}  // namespace teravox::TERAVOX_BACKEND
