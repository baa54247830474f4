// Keeps the values of a catalogue that go into the table of pairs, digit for digit.
#pragma once

#include <string>
#include <vector>

#include "common/formats/catalogues/catalogue.hpp"
#include "server/matching/spill.hpp"

namespace teravox {

class CarriedColumns {
 public:
  CarriedColumns(const Catalogue& catalogue, std::vector<int> columns, SpillBudget memory_budget);

  /// Stores the carried values of the table's current row.
  void keep(const TableReader& table);

  /// Returns the columns without rows. Each has the narrowest type that holds all its values.
  [[nodiscard]] Table head(const std::string& suffix) const;
  /// Appends a row's values to columns made by head(). Row -1 appends blanks.
  void append_row(Index row, Table::iterator columns) const;

 private:
  std::vector<int> columns_;
  Table head_;
  Spill cells_;
  Spill ends_;
  std::string row_;
};

}  // namespace teravox
