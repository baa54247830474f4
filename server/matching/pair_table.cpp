#include "server/matching/pair_table.hpp"

#include <algorithm>

#include "common/protocol/tables.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

constexpr Index most_separation_bins = 2048;
constexpr Index part_bytes = Index{1} << 21;
constexpr int own_columns = 3;

}  // namespace

PairTable::PairTable(const BandedCatalogue& a, const BandedCatalogue& b, Contents contents,
                     SpillBudget memory_budget)
    : a_(a),
      b_(b),
      contents_(contents),
      rows_per_bin_(a.rows / most_separation_bins + 1),
      pairs_(ceil_div(a.rows, rows_per_bin_), memory_budget),
      is_matched_(static_cast<std::size_t>(a.rows)) {}

void PairTable::add(const Matches& matches) {
  all_pairs_ += matches.count;
  for (const Pair& pair : matches.pairs) {
    matched_rows_ += is_matched_[pair.row_a] ? 0 : 1;
    is_matched_[pair.row_a] = true;
    if (contents_.is_kept) pairs_.add(pair.row_a / rows_per_bin_, pair);
  }
}

RawVector<Pair> PairTable::rows_of(Index bin) const {
  RawVector<Pair> rows;
  for (const auto chunk : pairs_.chunks(bin)) pairs_.append_to(rows, chunk);
  for (Index row = bin * rows_per_bin_;
       contents_.with_unmatched && row < lesser(a_.rows, (bin + 1) * rows_per_bin_); ++row) {
    if (!is_matched_[row]) rows.push_back({row, -1, blank});
  }
  std::ranges::sort(rows, {}, [](const Pair& pair) {
    return std::tuple(pair.row_a, pair.separation_deg, pair.row_b);
  });
  if (contents_.nearest_only)
    rows.erase(std::ranges::unique(rows, {}, &Pair::row_a).begin(), rows.end());
  return rows;
}

Table PairTable::head() const {
  // A width says that whole numbers may be blank.
  Table table{{"row_a", "", {}, Column::Type::int64},
              {"row_b", "", {}, Column::Type::int64, "", {}, contents_.with_unmatched ? 1 : 0},
              {"separation_arcsec", "arcsec", {}, Column::Type::float64, "pos.angDistance"}};
  for (const auto& [side, suffix] : {std::pair(&a_, "_a"), std::pair(&b_, "_b")}) {
    for (Column& column : side->carried.head(suffix)) {
      while (find_column(table, column.name) != nullptr) column.name += suffix;
      table.push_back(std::move(column));
    }
  }
  return table;
}

void PairTable::send(Job& job) {
  pairs_.close();
  Table part = head();
  const Index first_of_b = own_columns + std::ssize(a_.carried.head(""));
  Index row_bytes = 0;
  for (const Column& column : part) row_bytes += 32 + column.width;
  const auto send_part = [&] {
    wire::Table message = to_wire(std::exchange(part, head()));
    message.set_rows(pairs() + (contents_.with_unmatched ? a_.rows - matched_rows_ : 0));
    job.caller().send_part(message.SerializeAsString());
  };
  for (Index bin = 0; bin < pairs_.bins(); ++bin) {
    job.begin("sending", bin, pairs_.bins());
    const Charge sorting = job.team().residency.charge(
        "sorting the pairs",
        std::ssize(pairs_.chunks(bin)) * Index{2 * Bins<Pair>::chunk_records * sizeof(Pair)},
        "use a smaller --radius, or --best");
    for (const Pair& pair : rows_of(bin)) {
      part[0].values.push_back(static_cast<double>(pair.row_a));
      part[1].values.push_back(pair.row_b < 0 ? blank : static_cast<double>(pair.row_b));
      part[2].values.push_back(3600 * pair.separation_deg);
      a_.carried.append_row(pair.row_a, part.begin() + own_columns);
      b_.carried.append_row(pair.row_b, part.begin() + first_of_b);
      if (part[0].size() * row_bytes >= part_bytes) send_part();
    }
  }
  send_part();
}

}  // namespace teravox
