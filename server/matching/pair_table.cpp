#include "server/matching/pair_table.hpp"

#include "common/protocol/tables.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

constexpr Index part_bytes = Index{1} << 21;
constexpr int own_columns = 3;

}  // namespace

PairTable::PairTable(const BandedCatalogue& a, const BandedCatalogue& b, Contents contents,
                     SpillBudget memory_budget)
    : a_(a),
      b_(b),
      contents_(contents),
      pairs_(a, b, memory_budget),
      is_matched_(static_cast<std::size_t>(a.rows)) {}

void PairTable::add(const Matches& matches) {
  all_pairs_ += matches.count;
  for (const Pair& pair : matches.pairs) {
    matched_rows_ += is_matched_[pair.row_a] ? 0 : 1;
    is_matched_[pair.row_a] = true;
  }
  if (contents_.is_kept) pairs_.add(matches.pairs);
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
  wire::Table part = to_wire(head());
  part.set_rows(pairs() + (contents_.with_unmatched ? a_.rows - matched_rows_ : 0));
  Index row_bytes = 0;
  for (const wire::Table::Column& column : part.columns()) row_bytes += 32 + column.width();
  const auto send_part = [&] {
    job.caller().send_part(part.SerializeAsString());
    clear_rows(part);
  };

  RowStore::Reader rows_a(a_.carried.rows(), Spill::Access::rising);
  const auto add_row = [&](const Pair& pair, std::string_view cells_b) {
    part.mutable_columns(0)->add_values(static_cast<double>(pair.row_a));
    part.mutable_columns(1)->add_values(pair.row_b < 0 ? blank : static_cast<double>(pair.row_b));
    part.mutable_columns(2)->add_values(3600 * pair.separation_deg);
    a_.carried.append_row(rows_a.row(pair.row_a), part, own_columns);
    b_.carried.append_row(cells_b, part, own_columns + a_.carried.count());
    if (part.columns(0).values_size() * row_bytes >= part_bytes) send_part();
  };
  Index next_row = 0;
  const auto add_unmatched_before = [&](Index row) {
    for (; contents_.with_unmatched && next_row < row; ++next_row)
      add_row({next_row, -1, blank}, {});
  };
  pairs_.for_each(job, [&](const Pair& pair, std::string_view cells_b) {
    if (contents_.nearest_only && pair.row_a < next_row) return;
    add_unmatched_before(pair.row_a);
    add_row(pair, cells_b);
    next_row = pair.row_a + 1;
  });
  add_unmatched_before(a_.rows);
  send_part();
}

}  // namespace teravox
