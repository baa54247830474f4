// What the files that a pattern matches are together: the channels of a cube, or the steps of a
// series.
#pragma once

#include <functional>

#include "common/formats/cubes/cube_reader.hpp"

namespace teravox {

struct MatchedCubes {
  std::vector<MatchedFile> files;  ///< These are in the order of the channels or the steps.
  std::vector<std::string> parts;  ///< These are the parts of all the files.
  FileIdentity identity;           ///< This is the joint identity of those.
  std::string format;
  bool allows_seeking = true;
  std::optional<CubeMetadata> stack = {};  ///< This is set if the files are images.
  std::vector<double> times = {};          ///< Otherwise these are the seconds from the first step.
  std::vector<std::string> warnings = {};
};

/// Reads the header of each file. Throws if they are not on one grid, or cannot be put in order.
/// `checkpoint` gets the number of files that have been read, and may throw to stop the work.
MatchedCubes read_matches(const CubeOrigin& pattern, std::vector<MatchedFile> files,
                          ThreadPool& pool, const std::function<void(Index done)>& checkpoint);

}  // namespace teravox
