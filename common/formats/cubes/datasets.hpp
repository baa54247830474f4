// Lists the images that one file holds, so that a user can choose among them.
#pragma once

#include "common/formats/cubes/cube_reader.hpp"

namespace teravox {

struct Dataset {
  int number = 0;
  std::string name;
  std::vector<Index> lengths;  ///< These are along the file's own axes.
};

inline constexpr std::size_t most_listed_datasets = 1000;

std::vector<Dataset> list_datasets(const CubeOrigin& origin);

}  // namespace teravox
