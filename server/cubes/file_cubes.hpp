// Opens the cubes that paths and patterns name, and remembers what it has read of patterns.
#pragma once

#include <list>
#include <mutex>

#include "common/formats/cubes/matches.hpp"
#include "server/cubes/cube_record.hpp"
#include "server/job.hpp"

namespace teravox {

class FileCubes {
 public:
  using Record = std::shared_ptr<const CubeRecord>;

  /// `named` has the path as the user gave it. Throws if there is no such cube, or no such step.
  Record open(Job& job, CubeOrigin named);
  /// Opens a step without looking for the series' files again.
  static Record open_step(const Job& job, const std::shared_ptr<const Series>& series, Index step);

 private:
  /// It has either a stack or a series.
  struct Pattern {
    CubeOrigin origin;
    std::vector<MatchedFile> matched;
    std::vector<std::string> parts;
    FileIdentity identity;
    Record stack = nullptr;
    std::shared_ptr<const Series> series = nullptr;
  };

  std::shared_ptr<const Pattern> current(Job& job, const CubeOrigin& origin,
                                         std::vector<MatchedFile> matched);

  std::mutex mutex_;
  std::list<std::shared_ptr<const Pattern>> patterns_;  ///< The newest comes first.
};

}  // namespace teravox
