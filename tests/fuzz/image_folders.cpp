// Fuzzes the readers of CASA and MIRIAD images. An input's first byte chooses one file of a sound
// image, and the rest takes that file's place.

#include <cmath>

#include "common/formats/cubes/cube_reader.hpp"
#include "common/formats/images/image_header.hpp"
#include "common/host/scratch_folder.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/sample_images.hpp"

namespace teravox::fuzz {
namespace {

struct ReplacedFile {
  samples::Folder image;
  std::string name;
};

const std::vector<ReplacedFile>& replaced_files() {
  static const std::vector<ReplacedFile> all = [] {
    std::vector<ReplacedFile> files;
    for (const samples::Folder& image : {samples::casa_image(), samples::miriad_image()}) {
      for (const auto& [name, bytes] : image) files.push_back({image, name});
    }
    return files;
  }();
  return all;
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  for (const auto& [image, name] : replaced_files())
    all.push_back(static_cast<char>(all.size()) + image.at(name));
  return all;
}

void try_input(const std::string& bytes) {
  if (bytes.empty()) return;
  auto [image, name] =
      replaced_files()[static_cast<unsigned char>(bytes[0]) % replaced_files().size()];
  image[name] = bytes.substr(1);
  static const ScratchFolder folder;
  const std::string path = folder.path() + "/image";
  samples::write_folder(path, image);
  // A damaged path to a mask may lead anywhere.
  const auto reader =
      open_cube({.path = path, .name = "fuzzed", .roots = {std::filesystem::canonical(path) / ""}});
  const CubeMetadata cube = reader->metadata();
  static ThreadPool pool(1);
  for (const Box& part : {cube.box, Box{{1, 1, 0}, {3, 5, 5}}}) {
    const Box box = overlap(cube.box, part);
    if (box.empty()) continue;
    std::vector<float> values(static_cast<std::size_t>(box.volume()));
    reader->read(box, values.data(), box.strides(), pool);
    for (const float value : values) require(!std::isinf(value), "an infinite voxel");
  }
  static_cast<void>(cube.wcs->pixel_at(cube.wcs->sky_at({1, 1}).value_or(SkyPosition{})));
  static_cast<void>(cube.wcs->channel_at(cube.wcs->spectral_at(0.5).value_or(0)));
  require(header_for(cube, cube.box).cards.bytes().size() % HeaderCards::block_bytes == 0,
          "a header's length");
}

}  // namespace teravox::fuzz
