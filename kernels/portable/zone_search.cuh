// Searches a sorted list for one row's matches. The row looks at the zones within the radius, and
// in each at a window of right ascension.
#pragma once

#include "kernels/portable/zone_sorting.cuh"

namespace teravox::TERAVOX_BACKEND {

TERAVOX_HOST_DEVICE inline double haversine_of(double degrees) {
  return sine(degrees / 2) * sine(degrees / 2);
}

TERAVOX_HOST_DEVICE inline double haversine_between(const SkyRow& a, const SkyRow& b) {
  const double across = sine((b.ra_deg - a.ra_deg) / 2);
  return haversine_of(b.dec_deg - a.dec_deg) +
         sine(90 - fabs(a.dec_deg)) * sine(90 - fabs(b.dec_deg)) * across * across;
}

struct Neighbourhood {
  Zones zones;
  MatchRule rule;
  double most_haversine;
  const int* windows;
  const int* boundaries;
  const std::uint32_t* keys;
  const SkyRow* rows;

  /// Calls `visit(row of B, haversine of the separation)` for each match. If the row's window is
  /// one run of keys, `first_row` may say where that starts.
  template <class Visit>
  TERAVOX_HOST_DEVICE void for_each_match(const SkyRow& a, Visit visit, int first_row = -1) const {
    const double reach = reach_of(rule);
    const int window = windows[zones.zone_of(a.dec_deg)];
    const int length = lesser(2 * window + 1, Zones::cells + 0);
    const int start = (Zones::cell_of(a.ra_deg) - window + Zones::cells) % Zones::cells;
    const int last_zone = zones.zone_of(a.dec_deg + reach);
    for (int zone = zones.zone_of(a.dec_deg - reach); zone <= last_zone; ++zone) {
      // A window that passes 360 degrees goes on from 0.
      for (int first = start; first + length > 0; first -= Zones::cells) {
        const std::uint32_t last = Zones::key(zone, lesser(first + length, Zones::cells + 0) - 1);
        for (int at = first_row >= 0 ? first_row : first_from(zone, greater(first, 0));
             at < boundaries[zone + 1] && keys[at] <= last; ++at) {
          const SkyRow& b = rows[at];
          if (fabs(b.dec_deg - a.dec_deg) > reach || !rule.velocities_agree(a, b)) continue;
          const double haversine = haversine_between(a, b);
          if (haversine <= most_haversine) visit(b.row, haversine);
        }
      }
    }
  }

  /// Calls `visit` as above for some matches, among which are the nearest. It works outward from
  /// the row, and each match narrows the search.
  template <class Visit>
  TERAVOX_HOST_DEVICE void for_nearest_matches(const SkyRow& a, Visit visit) const {
    double bound = most_haversine;
    const int own = zones.zone_of(a.dec_deg);
    const Range within{zones.zone_of(a.dec_deg - reach_of(rule)),
                       zones.zone_of(a.dec_deg + reach_of(rule)) + 1};
    for (int distance = 0, open_sides = 1; open_sides > 0; ++distance) {
      open_sides = 0;
      for (int zone = own - distance; zone <= own + distance; zone += greater(1, 2 * distance)) {
        if (within.contains(zone) && search_zone(a, zone, bound, visit)) ++open_sides;
      }
    }
  }

  /// Returns false if the whole zone lies beyond `bound`, which is a haversine.
  template <class Visit>
  TERAVOX_HOST_DEVICE bool search_zone(const SkyRow& a, int zone, double& bound,
                                       Visit visit) const {
    // The slack keeps rounding from hiding a row that ties for the nearest.
    constexpr double slack = 1 - 1e-9;
    const double low = zones.first_deg + zone / zones.per_deg - 1e-12;
    const double high = low + 1 / zones.per_deg + 2e-12;
    const double up = haversine_of(greater(0.0, greater(low - a.dec_deg, a.dec_deg - high)));
    if (up * slack > bound) return false;
    const int first = boundaries[zone];
    const int count = boundaries[zone + 1] - first;
    if (count == 0) return true;
    const int cell = Zones::cell_of(a.ra_deg);
    const int window = windows[zones.zone_of(a.dec_deg)];
    const int start = first_from(zone, cell) - first;
    double shrink = -1;
    for (int way = 1, visited = 0; way >= -1; way -= 2) {
      for (int step = way > 0 ? 0 : 1; visited < count; ++step, ++visited) {
        const int at = first + (start + way * step + count) % count;
        const int apart =
            (way * (static_cast<int>(keys[at] % Zones::cells) - cell) + Zones::cells) %
            Zones::cells;
        if (apart > lesser(window, Zones::cells / 2)) break;
        if (shrink < 0)
          shrink =
              sine(90 - fabs(a.dec_deg)) * sine(90 - lesser(90.0, greater(fabs(low), fabs(high))));
        if ((up + shrink * haversine_of(greater(0, apart - 1) * (360.0 / Zones::cells))) * slack >
            bound)
          break;
        const double haversine = haversine_between(a, rows[at]);
        if (haversine > most_haversine || haversine * slack > bound ||
            !rule.velocities_agree(a, rows[at]))
          continue;
        bound = lesser(bound, haversine);
        visit(rows[at].row, haversine);
      }
    }
    return true;
  }

  /// A binary search without branches, which would be guessed wrong half the time.
  [[nodiscard]] TERAVOX_HOST_DEVICE int first_from(int zone, int cell) const {
    const std::uint32_t key = Zones::key(zone, cell);
    int at = boundaries[zone];
    int left = boundaries[zone + 1] - at;
    for (; left > 1; left -= left / 2) at += keys[at + left / 2 - 1] < key ? left / 2 : 0;
    return at + (left == 1 && keys[at] < key ? 1 : 0);
  }
};

}  // namespace teravox::TERAVOX_BACKEND
