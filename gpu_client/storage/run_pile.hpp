// The runs that a search has found in one client's part, until they are linked and fetched.
#pragma once

#include "common/steps/runs.hpp"

namespace teravox {

class RunPile {
 public:
  explicit RunPile(BeginPileStep settings) : settings_(std::move(settings)) {}

  /// Takes all the runs of a chunk, sorted. Most of those in noise are dropped at once, since they
  /// make detections that end within the chunk. Throws if too many remain.
  void add(std::span<const FoundRun> runs, const Box& chunk);
  [[nodiscard]] Index size() const { return std::ssize(runs_); }

  LinkedPart link(const Box& part);
  /// Returns the runs of the linked detections whose label is not 0.
  [[nodiscard]] RunSet labelled(const std::vector<std::int32_t>& labels) const;

 private:
  BeginPileStep settings_;
  std::vector<FoundRun> runs_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace teravox
