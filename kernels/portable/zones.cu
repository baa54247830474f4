// Sorts list B into zones, and searches it for each row of A: first to count, and then to write
// pairs.

#include <array>
#include <bit>
#include <optional>

#include "common/base/stopwatch.hpp"
#include "kernels/api/zones.hpp"
#include "kernels/portable/zone_search.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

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
  DeviceArray<int> boundaries = b.boundaries(resources, zones);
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
