// Finds the datasets of an HDF5 file and their attributes. Hold an Hdf5Lock to call any of this.
#pragma once

#include <functional>

#include "common/formats/cubes/datasets.hpp"
#include "common/formats/cubes/described_reader.hpp"
#include "common/formats/cubes/hdf5_library.hpp"

namespace teravox {

/// An object, by a path that has no link but hard ones.
struct Hdf5Place {
  std::string file;
  std::string path;
};

/// Follows soft and external links. Before it opens another file, it passes that file's path to
/// `admit`, which returns the real path or throws. Returns nothing if there is no such object.
std::optional<Hdf5Place> follow_hdf5_links(
    Hdf5Place named, const std::string& name,
    const std::function<std::string(const std::string& path)>& admit);

/// Throws if a dataset takes its values from other files, which could lie outside the roots.
void require_own_hdf5_values(const Hdf5Id& dataset, const std::string& name);

/// Returns a dataset's lengths with the fastest axis first, or nothing unless it holds numbers.
std::vector<Index> hdf5_lengths(const Hdf5Id& dataset);

/// Lists the images in order of their paths, without the copies and statistics of IDIA's schema.
std::vector<Dataset> hdf5_images(const Hdf5Id& file);

/// Adds a card for each attribute that has one value, and a name that FITS allows.
void add_hdf5_attributes(const Hdf5Id& object, ImageDescription& image);

}  // namespace teravox
