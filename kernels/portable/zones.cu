// Sorts list B by zone of declination and then by right ascension. A row of A then looks at the
// zones within the radius, and in each at a window of right ascension.

#include <array>
#include <bit>
#include <optional>

#include "common/base/stopwatch.hpp"
#include "kernels/api/zones.hpp"
#include "kernels/portable/sort.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

/// CUDA's sin() would need local memory, for arguments far larger than these.
TERAVOX_HOST_DEVICE double sine(double degrees) {
#ifdef __CUDA_ARCH__
  return sinpi(degrees / 180);
#else
  const double angle = degrees * radians_per_degree;
  // For so small an angle the series' next term is under 1e-27 of the sum.
  const double square = angle * angle;
  return square < 1e-8 ? angle + angle * square * (square * (1.0 / 120) - 1.0 / 6) : sin(angle);
#endif
}

/// A row's key is its zone, and then its cell of right ascension.
struct Zones {
  static constexpr unsigned cell_bits = 20;
  static constexpr int cells = 1 << cell_bits;
  static constexpr Index most = 4095;
  /// Lower zones leave fewer rows to search, until a row has to look at several.
  static constexpr Index rows_per_zone = 128;

  double first_deg = 0;
  double per_deg = 1;
  int count = 1;

  [[nodiscard]] TERAVOX_HOST_DEVICE int zone_of(double dec_deg) const {
    return static_cast<int>(clamped((dec_deg - first_deg) * per_deg, 0.0, count - 1.0));
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE static int cell_of(double ra_deg) {
    return lesser(cells - 1, static_cast<int>(ra_deg * (cells / 360.0)));
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE static std::uint32_t key(int zone, int cell) {
    return static_cast<std::uint32_t>(zone) << cell_bits | static_cast<std::uint32_t>(cell);
  }
};

/// A little more than the radius, so that rounding cannot hide a pair.
TERAVOX_HOST_DEVICE double reach_of(const MatchRule& rule) {
  return rule.radius_deg * (1 + 1e-9) + 1e-12;
}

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

/// For each zone, how many cells a window reaches to either side: asin(sin r / cos dec).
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

struct SortedRows {
  SortedRows(Resources& resources, std::span<const SkyRow> given, const Zones& zones)
      : count(std::ssize(given)), keys(resources, count), rows(resources, count) {
    const SkyRow* const unsorted = on_device(resources, given);
    DeviceArray<std::uint32_t> order(resources, count);
    for_each_place(resources, list_of(count), MakeKey{zones, unsorted, keys.data(), order.data()});
    sort_by_key(resources, keys.data(), order.data(), count);
    for_each_place(resources, list_of(count), Reorder{unsorted, order.data(), rows.data()});
    finish(resources);
  }

  Index count;
  DeviceArray<std::uint32_t> keys;
  DeviceArray<SkyRow> rows;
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

TERAVOX_HOST_DEVICE double haversine_of(double degrees) {
  return sine(degrees / 2) * sine(degrees / 2);
}

TERAVOX_HOST_DEVICE double haversine_between(const SkyRow& a, const SkyRow& b) {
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

TERAVOX_HOST_DEVICE double separation_of(double haversine) {
  return 2 * asin(sqrt(haversine)) / radians_per_degree;
}

/// How many matches a row of A has, and the nearest. For most rows that is all there is to know.
struct Tally {
  Index count;
  Pair nearest;
};

template <bool CountsAll>
struct TallyMatches {
  Neighbourhood b;
  const SkyRow* a;
  Tally* tallies;

  TERAVOX_HOST_DEVICE void operator()(Voxel place, [[maybe_unused]] int first_row = -1) const {
    const SkyRow own = a[place.x];
    Tally tally{0, {own.row, 0, 360}};
    const auto take = [&](Index row, double haversine) {
      tally.count = CountsAll ? tally.count + 1 : 1;
      const double separation = separation_of(haversine);
      if (separation < tally.nearest.separation_deg ||
          (separation == tally.nearest.separation_deg && row < tally.nearest.row_b)) {
        tally.nearest = {own.row, row, separation};
      }
    };
    if constexpr (CountsAll) {
      b.for_each_match(own, take, first_row);
    } else {
      b.for_nearest_matches(own, take);
    }
    tallies[place.x] = tally;
  }
};

#if defined(__CUDACC__) || defined(TERAVOX_EMULATED_CUDA)

template <class Tallier>
void tally_rows(Workspace& workspace, Index rows, const Tallier& tally) {
  for_each_place(workspace, list_of(rows), tally);
}

#else

constexpr Index block_rows = 128;

/// The keys of the rows of B that may match a row of A, and the place in B of the first such row.
struct KeyWindow {
  std::uint32_t first_key;
  std::uint32_t last_key;
  int first_row;
  bool
      is_whole;  ///< If this is false, it crosses the edge of a zone or 0 degrees, and is not used.
};

/// Searches B for all of a block's rows in step, so that none waits for the memory of another.
void find_windows(const Neighbourhood& b, const SkyRow* a, std::span<KeyWindow> windows) {
  const double reach = reach_of(b.rule);
  int longest = 0;
  for (KeyWindow& window : windows) {
    const SkyRow& own = *a++;
    const int zone = b.zones.zone_of(own.dec_deg - reach);
    const int cell = Zones::cell_of(own.ra_deg);
    const int cells = b.windows[zone];
    window = {Zones::key(zone, cell - cells), Zones::key(zone, cell + cells), b.boundaries[zone],
              zone == b.zones.zone_of(own.dec_deg + reach) && cell >= cells &&
                  cell + cells < Zones::cells};
    longest = greater(longest, b.boundaries[zone + 1] - b.boundaries[zone]);
  }
  // A search may look past its zone, where all keys are greater, but it stays within B.
  const int last = b.boundaries[b.zones.count] - 1;
  for (auto step = static_cast<int>(std::bit_floor(static_cast<unsigned>(longest))); step > 0;
       step /= 2) {
    for (KeyWindow& window : windows) {
      const bool is_before = b.keys[lesser(window.first_row + step - 1, last)] < window.first_key;
      window.first_row += step & -static_cast<int>(is_before);
    }
  }
}

/// A CPU would guess wrong which rows have a candidate, and then wait for the candidate's memory.
/// So it first lists those rows of a block, and starts to fetch their candidates.
template <class Tallier>
void tally_block(const Tallier& tally, Range block) {
  const Neighbourhood& b = tally.b;
  std::array<KeyWindow, block_rows> windows;  // NOLINT(*-member-init): the next line fills it.
  find_windows(b, tally.a + block.begin, std::span(windows).first(block.size()));
  const int last = b.boundaries[b.zones.count] - 1;
  std::array<int, block_rows> hopeful{};
  std::size_t count = 0;
  for (int index = 0; index < block.size(); ++index) {
    const KeyWindow& window = windows[index];
    const int candidate = lesser(window.first_row, last);
    tally.tallies[block.begin + index].count = 0;
    hopeful[count] = index;
    count += b.keys[candidate] <= (window.is_whole ? window.last_key : ~0U) ? 1 : 0;
  }
  for (const int index : std::span(hopeful).first(count))
    __builtin_prefetch(&b.rows[lesser(windows[index].first_row, last)]);
  for (const int index : std::span(hopeful).first(count))
    tally({block.begin + index, 0, 0}, windows[index].is_whole ? windows[index].first_row : -1);
}

template <class Tallier>
void tally_rows(ThreadPool& pool, Index rows, const Tallier& tally) {
  pool.for_each_band({0, rows}, 4 * block_rows, [&](Range band) {
    const Tallier local = tally;  // No store can change a copy, so its fields stay in registers.
    for (Index first = band.begin; first < band.end; first += block_rows)
      tally_block(local, {first, lesser(first + block_rows, band.end)});
  });
}

#endif

/// A row of A that has several matches, and where they go.
struct Matched {
  Index place;
  Index first_pair;
};

struct WritePairs {
  Neighbourhood b;
  const SkyRow* a;
  const Matched* matched;
  Pair* pairs;

  TERAVOX_HOST_DEVICE void operator()(Voxel place) const {
    const SkyRow own = a[matched[place.x].place];
    Pair* next = pairs + matched[place.x].first_pair;
    b.for_each_match(own, [&](Index row, double haversine) {
      *next++ = {own.row, row, separation_of(haversine)};
    });
  }
};

/// Counts first, so that no row's pairs are ever cut short. False once there is no more room.
bool match_rows(Resources& resources, const Neighbourhood& b, const SkyRow* a, Index rows,
                Index most_pairs, Matches& matches) {
  const RawVector<Tally> tallies = collect<Tally>(resources, rows, [&](Tally* values) {
    b.rule.counts_all ? tally_rows(resources, rows, TallyMatches<true>{b, a, values})
                      : tally_rows(resources, rows, TallyMatches<false>{b, a, values});
  });
  std::vector<Matched> matched;
  Index pairs = 0;
  Index row = 0;
  for (; row < rows; ++row) {
    const Tally& tally = tallies[row];
    if (tally.count == 0) continue;
    const Index wanted = b.rule.nearest_only ? 1 : tally.count;
    const Index before = std::ssize(matches.pairs) + pairs;
    if (before > 0 && before + wanted > most_pairs) break;
    matches.count += tally.count;
    if (wanted == 1) {
      matches.pairs.push_back(tally.nearest);
    } else {
      matched.push_back({row, pairs});
      pairs += wanted;
    }
  }
  matches.done += row;
  if (pairs == 0) return row == rows;
  const RawVector<Pair> found = collect<Pair>(resources, pairs, [&](Pair* values) {
    for_each_place(resources, list_of(std::ssize(matched)),
                   WritePairs{b, a, on_device(resources, matched), values});
  });
  matches.pairs.insert(matches.pairs.end(), found.begin(), found.end());
  return row == rows;
}

Matches match_zones(Resources& resources, const ZoneMatch& request) {
  if (request.a.empty() || request.b.empty()) return {{}, 0, std::ssize(request.a)};
  const Zones zones = zones_for(request);
  // A GPU's neighbouring threads should read neighbouring rows of B. A CPU has them in its cache.
  std::optional<SortedRows> sorted_a;
  if constexpr (places_per_item == 1) sorted_a.emplace(resources, request.a, zones);
  const SkyRow* const a = sorted_a ? sorted_a->rows.data() : request.a.data();
  const Index rows_a = std::ssize(request.a);
  SortedRows b(resources, request.b, zones);
  DeviceArray<int> windows(resources, windows_for(zones, reach_of(request.rule)));
  DeviceArray<int> boundaries(resources, zones.count + 1);
  for_each_place(resources, list_of(zones.count + 1),
                 FindBoundary{b.keys.data(), b.count, boundaries.data()});
  const double half_chord = sine(request.rule.radius_deg / 2);
  const Neighbourhood around{zones,          request.rule,      half_chord * half_chord,
                             windows.data(), boundaries.data(), b.keys.data(),
                             b.rows.data()};

  // A row may have one neighbour or a million, so the slices follow the time that they take.
  Matches matches{{}, 0, request.done};
  for (Index slice = 64; matches.done < rows_a;) {
    request.checkpoint(static_cast<double>(matches.done) / static_cast<double>(rows_a));
    const Stopwatch stopwatch;
    if (!match_rows(resources, around, a + matches.done, lesser(slice, rows_a - matches.done),
                    request.most_pairs, matches))
      break;
    slice = static_cast<Index>(1 + static_cast<double>(slice) *
                                       lesser(8.0, 0.025 / (stopwatch.seconds() + 1e-9)));
    slice = lesser(slice, rows_a);
  }
  return matches;
}

const KernelRegistration match_zones_form(kernel::match_zones, match_zones);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
