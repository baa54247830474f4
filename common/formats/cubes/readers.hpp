// The reader of each format. `known` is null unless open_cube() has checked the cube already.
#pragma once

#include "common/formats/cubes/datasets.hpp"

namespace teravox {

std::unique_ptr<CubeReader> open_fits(const CubeOrigin& origin, const CubeIdentity* known);
std::vector<Dataset> list_fits_datasets(const CubeOrigin& origin);

std::unique_ptr<CubeReader> open_casa(const CubeOrigin& origin);
std::unique_ptr<CubeReader> open_miriad(const CubeOrigin& origin);

std::unique_ptr<CubeReader> open_hdf5(const CubeOrigin& origin, const CubeIdentity* known);
std::vector<Dataset> list_hdf5_datasets(const CubeOrigin& origin);

/// A stack's metadata comes from read_matches().
std::unique_ptr<VoxelReader> open_image_stack(const CubeOrigin& origin);

}  // namespace teravox
