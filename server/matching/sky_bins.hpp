// Keeps the positions of a catalogue's rows in bins, in as few bytes as hold them exactly.
#pragma once

#include <array>
#include <optional>

#include "common/geometry/sky_match.hpp"
#include "server/matching/bins.hpp"

namespace teravox {

class SkyBins {
  // Much of a match's time goes into clearing and filling the memory that these take.
  struct [[gnu::packed]] Position {
    double ra_deg;
    double dec_deg;
    std::uint32_t row_low;
    std::uint16_t row_high;
  };

 public:
  static constexpr Index chunk_rows = Bins<Position>::chunk_records;

  SkyBins(Index bins, bool has_velocities, SpillBudget memory_budget)
      : positions_(bins, has_velocities ? memory_budget.share(3, 4) : memory_budget) {
    if (has_velocities) velocities_.emplace(bins, memory_budget / 4);
  }

  void add(Index bin, const SkyRow& row) {
    positions_.add(bin, {row.ra_deg, row.dec_deg, static_cast<std::uint32_t>(row.row),
                         static_cast<std::uint16_t>(row.row >> 32)});
    if (velocities_) velocities_->add(bin, row.velocity);
  }

  /// Call this after adding the last row.
  void close() {
    positions_.close();
    if (velocities_) velocities_->close();
  }

  [[nodiscard]] Index bins() const { return positions_.bins(); }
  [[nodiscard]] Index chunks_in(Index bin) const { return std::ssize(positions_.chunks(bin)); }
  [[nodiscard]] bool has_velocities() const { return velocities_.has_value(); }

  /// Calls `visit(row)` for each row of one of a bin's chunks.
  template <class Visit>
  void for_each_row(Index bin, Index number, Visit visit) const {
    const BinChunk chunk = positions_.chunks(bin)[number];
    std::array<Position, chunk_rows> positions;  // NOLINT(*-member-init): read() fills it.
    std::array<double, chunk_rows> velocities;   // NOLINT(*-member-init)
    positions_.read(chunk, positions.data());
    if (velocities_) velocities_->read(velocities_->chunks(bin)[number], velocities.data());
    for (Index index = 0; index < chunk.count; ++index) {
      const Position& position = positions[index];
      visit(SkyRow{position.ra_deg, position.dec_deg, velocities_ ? velocities[index] : blank,
                   Index{position.row_high} << 32 | position.row_low});
    }
  }

 private:
  Bins<Position> positions_;
  std::optional<Bins<double, chunk_rows>> velocities_;
};

}  // namespace teravox
