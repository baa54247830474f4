// Keeps the values of a catalogue that go into the table of pairs, digit for digit.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/formats/catalogues/catalogue.hpp"
#include "server/matching/row_store.hpp"

namespace teravox {

namespace wire {
class Table;
}

struct CarriedChoice {
  std::vector<int> columns;
  /// If this is false, every cell is sent as a text of its own, as the first release did.
  bool as_binary = false;
};

class CarriedColumns {
 public:
  CarriedColumns(const Catalogue& catalogue, const CarriedChoice& choice,
                 SpillBudget memory_budget);

  /// Stores the carried values of the table's current row.
  void keep(const TableReader& table) {
    if (!columns_.empty()) keep_row(table);
  }

  /// Returns the columns without rows. Each has the narrowest type that holds all its values.
  [[nodiscard]] Table head(const std::string& suffix) const;
  [[nodiscard]] int count() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] const RowStore& rows() const { return rows_; }
  /// Appends one of rows() to columns made by head(). An empty row appends blanks.
  void append_row(std::string_view row, wire::Table& part, int first_column) const;

 private:
  struct Carried {
    int source = 0;  ///< This is the column's number in the catalogue.
    Column head;
    bool may_be_binary = false;
    bool has_integers = false;
    bool has_reals = false;
    bool has_texts = false;

    /// A column of mixed kinds is sent as text, which loses no digit of any.
    [[nodiscard]] bool is_binary() const {
      return may_be_binary && !has_texts && !(has_integers && has_reals);
    }
  };

  void keep_row(const TableReader& table);
  void keep_text(const TableReader& table, const TableValue& value, Carried& column);

  std::vector<Carried> columns_;
  bool as_binary_;
  RowStore rows_;
  std::string row_;  ///< The row that is being made takes the first `row_bytes_` of this.
  std::size_t row_bytes_ = 0;
};

}  // namespace teravox
