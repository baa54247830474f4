// Collects a cross-match's pairs, and sends them as a table sorted by row of A, then separation.
#pragma once

#include "server/job.hpp"
#include "server/matching/sorted_pairs.hpp"

namespace teravox {

class PairTable {
 public:
  struct Contents {
    bool is_kept = false;  ///< If this is false, the pairs are only counted.
    bool nearest_only = false;
    bool with_unmatched = false;
  };

  PairTable(const BandedCatalogue& a, const BandedCatalogue& b, Contents contents,
            SpillBudget memory_budget);

  void add(const Matches& matches);
  [[nodiscard]] Index pairs() const { return contents_.nearest_only ? matched_rows_ : all_pairs_; }
  [[nodiscard]] Index matched_rows() const { return matched_rows_; }

  /// Sends the table as one or more wire::Table parts.
  void send(Job& job);

 private:
  [[nodiscard]] Table head() const;

  const BandedCatalogue& a_;
  const BandedCatalogue& b_;
  Contents contents_;
  SortedPairs pairs_;
  std::vector<bool> is_matched_;
  Index matched_rows_ = 0;
  Index all_pairs_ = 0;
};

}  // namespace teravox
