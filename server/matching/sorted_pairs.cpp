#include "server/matching/sorted_pairs.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "server/teams/team.hpp"

namespace teravox {
namespace {

using CellsLength = std::uint32_t;

/// The memory that a pair needs is fetched this many pairs early.
constexpr Index look_ahead = 16;

/// A pair and its place in the order take this much while a group is sorted.
constexpr Index sorting_bytes = sizeof(Pair) + sizeof(Index);

Charge charge_for_sorting(Job& job, Index bytes) {
  return job.team().residency.charge("sorting the pairs", bytes,
                                     "use a smaller --radius, or --best");
}

/// Returns the places of the pairs in order of one of their rows, all of which lie within `rows`.
RawVector<Index> order_by_row(const RawVector<Pair>& pairs, Index Pair::* row, Range rows) {
  std::vector<Index> starts(static_cast<std::size_t>(rows.size() + 1));
  for (const Pair& pair : pairs) ++starts[pair.*row - rows.begin + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  RawVector<Index> order(pairs.size());
  for (Index place = 0; place < std::ssize(pairs); ++place)
    order[starts[pairs[place].*row - rows.begin]++] = place;
  return order;
}

RawVector<Index> order_in_table(const RawVector<Pair>& pairs, Range rows_a) {
  RawVector<Index> order = order_by_row(pairs, &Pair::row_a, rows_a);
  for (auto first = order.begin(), last = first; first != order.end(); first = last) {
    while (last != order.end() && pairs[*last].row_a == pairs[*first].row_a) ++last;
    if (last - first == 1) continue;
    std::ranges::sort(first, last, {}, [&](Index place) {
      return std::pair(pairs[place].separation_deg, pairs[place].row_b);
    });
  }
  return order;
}

RawVector<std::string_view> split_cells(const RawVector<char>& bytes, std::size_t pairs) {
  RawVector<std::string_view> cells(pairs);
  const char* next = bytes.data();
  for (std::string_view& own : cells) {
    CellsLength length = 0;
    std::memcpy(&length, next, sizeof length);
    own = {next + sizeof length, length};
    next += sizeof length + length;
  }
  return cells;
}

}  // namespace

SortedPairs::SortedPairs(const BandedCatalogue& a, const BandedCatalogue& b,
                         SpillBudget memory_budget)
    : rows_b_(b.carried.rows()),
      memory_budget_(memory_budget),
      groups_a_(a.rows, 2048),
      groups_b_(b.rows, 256),
      by_a_(groups_a_.count, memory_budget / (rows_b_.is_in_memory() ? 1 : 3)),
      group_sizes_(static_cast<std::size_t>(groups_a_.count)) {
  if (!rows_b_.is_in_memory()) by_b_.emplace(groups_b_.count, memory_budget / 3);
}

void SortedPairs::add(std::span<const Pair> pairs) {
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const Pair& pair = pairs[index];
    const Pair& later = pairs[lesser(index + look_ahead, pairs.size() - 1)];
    if (by_b_) {
      ++group_sizes_[groups_a_.group_of(pair.row_a)];
      by_b_->prefetch(groups_b_.group_of(later.row_b));
      by_b_->add(groups_b_.group_of(pair.row_b), pair);
    } else {
      by_a_.prefetch(groups_a_.group_of(later.row_a));
      by_a_.add(groups_a_.group_of(pair.row_a), pair);
    }
  }
}

bool SortedPairs::has_room_for_cells() const {
  const Index bytes = rows_b_.longest_row() + Index{sizeof(CellsLength) + sizeof(std::string_view)};
  const Index pairs = std::reduce(group_sizes_.begin(), group_sizes_.end());
  return pairs > 0 && std::ranges::max(group_sizes_) <= memory_budget_.bytes / bytes &&
         pairs <= room_to_spill(memory_budget_.residency->storage_options().scratch) /
                      (bytes + Index{sizeof(Pair)});
}

void SortedPairs::regroup_by_a(Job& job, const LongBins& by_b) {
  if (has_room_for_cells()) cells_by_a_.emplace(groups_a_.count, memory_budget_ / 3);
  RowStore::Reader reader(rows_b_, Spill::Access::rising);
  // One row of B may be in any number of pairs, so a large group is taken in batches.
  const Index batch_pairs = clamped<Index>(memory_budget_.bytes / sorting_bytes, 1024, 1 << 20);
  RawVector<Pair> pairs;
  const auto move_pairs = [&](Index group) {
    if (job.caller().cancelled.stop_requested()) throw cancellation();
    for (const Index place : order_by_row(pairs, &Pair::row_b, groups_b_.rows_of(group))) {
      const Index target = groups_a_.group_of(pairs[place].row_a);
      by_a_.add(target, pairs[place]);
      if (!cells_by_a_) continue;
      const std::string_view cells = reader.row(pairs[place].row_b);
      cells_by_a_->add_all(target,
                           same_bits<std::array<char, 4>>(static_cast<CellsLength>(cells.size())));
      cells_by_a_->add_all(target, cells);
    }
    pairs.clear();
  };
  for (Index group = 0; group < by_b.bins(); ++group) {
    job.begin("sorting", group, by_b.bins());
    for (const auto chunk : by_b.chunks(group)) {
      by_b.append_to(pairs, chunk);
      if (std::ssize(pairs) >= batch_pairs) move_pairs(group);
    }
    if (!pairs.empty()) move_pairs(group);
  }
  if (cells_by_a_) cells_by_a_->close();
}

void SortedPairs::visit_group(Job& job, Index group, const Visit& visit) const {
  const Index count = by_a_.size(group);
  if (count == 0) return;
  const Charge sorting = charge_for_sorting(
      job,
      count * sorting_bytes +
          (cells_by_a_ ? cells_by_a_->size(group) + count * Index{sizeof(std::string_view)} : 0));
  const RawVector<Pair> pairs = by_a_.all(group);
  const RawVector<Index> order = order_in_table(pairs, groups_a_.rows_of(group));
  if (cells_by_a_) {
    const RawVector<char> bytes = cells_by_a_->all(group);
    const RawVector<std::string_view> cells = split_cells(bytes, pairs.size());
    for (const Index place : order) visit(pairs[place], cells[place]);
    return;
  }
  RowStore::Reader reader(rows_b_, Spill::Access::random);
  // Fetches overlap only if they start close together.
  constexpr Index batch_pairs = 256;
  std::array<Index, batch_pairs> rows{};
  for (Index first = 0; first < count; first += batch_pairs) {
    const auto batch = std::span(order).subspan(first, lesser(batch_pairs, count - first));
    std::ranges::transform(batch, rows.begin(), [&](Index place) { return pairs[place].row_b; });
    rows_b_.prefetch(std::span(rows).first(batch.size()));
    for (const Index place : batch) visit(pairs[place], reader.row(pairs[place].row_b));
  }
}

void SortedPairs::for_each(Job& job, const Visit& visit) {
  if (by_b_) {
    by_b_->close();
    regroup_by_a(job, *by_b_);
    by_b_.reset();
  }
  by_a_.close();
  for (Index group = 0; group < groups_a_.count; ++group) {
    job.begin("sending", group, groups_a_.count);
    visit_group(job, group, visit);
  }
}

}  // namespace teravox
