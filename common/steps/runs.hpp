// The steps that link the runs which a search has found, and that measure, read and paint runs.
#pragma once

#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/sources/linking.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Gives each client an empty pile, to which a search adds the runs that it finds.
struct BeginPileStep {
  static constexpr const char* name = "begin pile";
  using Result = Nothing;

  HoldingId pile = 0;
  LinkRule rule;
  Index most_runs = 0;
  std::string remedy;  ///< This ends the error if a client finds more.
};

/// Piles up the runs at or above each channel's low level. A run's peak is 1 if it reaches the high
/// level, and otherwise 0.
struct PileLevelsStep {
  static constexpr const char* name = "pile levels";
  using Result = Nothing;

  CubeBox input;
  HoldingId pile = 0;
  std::vector<float> lows;  ///< These two have an entry for each channel of the box.
  std::vector<float> highs;
};

struct CountPileStep {
  static constexpr const char* name = "count pile";
  using Result = Index;

  HoldingId pile = 0;
};

struct LinkedPart {
  std::vector<Detection> detections;
  /// These runs may be linked to another client's. Each has the number of its detection.
  std::vector<FoundRun> at_faces;
  std::vector<std::uint32_t> numbers;
};

struct LinkPileStep {
  static constexpr const char* name = "link pile";
  using Result = LinkedPart;

  HoldingId pile = 0;
  HoldingId cube = 0;
};

/// Returns the runs of a client's detections, with their labels. A label of 0 leaves one out.
struct FetchRunsStep {
  static constexpr const char* name = "fetch runs";
  using Result = RunSet;

  HoldingId pile = 0;
  std::vector<std::int32_t> labels;
};

/// Returns the runs of equal values in a mask, each with its value as its peak. A client stops once
/// it has more than the most.
struct ListLabelsStep {
  static constexpr const char* name = "list labels";
  using Result = RawVector<FoundRun>;

  CubeBox labels;
  Index most_runs = 0;
};

struct SumRunsStep {
  static constexpr const char* name = "sum runs";
  using Result = RawVector<RunSums>;

  CubeBox input;
  HoldingId mini_map = 0;
  std::vector<DetectedRun> runs;  ///< These are this client's runs.
};

struct ReadRunsStep {
  static constexpr const char* name = "read runs";
  using Result = RawVector<float>;

  HoldingId cube = 0;
  std::vector<DetectedRun> runs;
};

/// Fills an allocated cube with 0, and then sets the voxels of each run to its label.
struct PaintLabelsStep {
  static constexpr const char* name = "paint labels";
  using Result = Nothing;

  HoldingId cube = 0;
  RunSet runs;
};

}  // namespace teravox
