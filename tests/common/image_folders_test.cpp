// The readers of CASA and MIRIAD images, on every way in which a file can be cut short.

#include <gmock/gmock.h>

#include "common/base/text.hpp"
#include "common/formats/cubes/cube_reader.hpp"
#include "common/host/scratch_folder.hpp"
#include "tests/sample_images.hpp"

namespace teravox {
namespace {

std::vector<float> voxels_in_folder(const std::string& path) {
  const auto reader = open_cube({path, "sample"});
  const Box box = reader->metadata().box;
  std::vector<float> values(static_cast<std::size_t>(box.volume()));
  ThreadPool pool(1);
  reader->read(box, values.data(), box.strides(), pool);
  return values;
}

TEST(ImageFolders, GiveTheirVoxelsAndMask) {
  const ScratchFolder folder;
  for (const samples::Folder& image : {samples::casa_image(), samples::miriad_image()}) {
    samples::write_folder(folder.path(), image);
    const std::vector<float> values = voxels_in_folder(folder.path());
    ASSERT_EQ(values.size(), 24);
    for (int index = 0; index < 24; ++index)
      EXPECT_THAT(values[index],
                  testing::NanSensitiveFloatEq(index == 1 ? blank : static_cast<float>(index)));
  }
}

TEST(ImageFolders, KeepTheStokesPlaneOfAnAxisThatWasTakenOut) {
  const ScratchFolder folder;
  samples::write_folder(folder.path(), samples::casa_image());
  const CubeMetadata cube = open_cube({folder.path(), "sample"})->metadata();
  EXPECT_EQ(cube.observation.text("STOKES"), "Q");
  EXPECT_EQ(cube.beams.per_channel.size(), 2);
}

TEST(ImageFolders, AreRefusedIfACasaFileIsCutAnywhere) {
  const ScratchFolder folder;
  for (const auto& [name, bytes] : samples::casa_image()) {
    samples::write_folder(folder.path(), samples::casa_image());
    for (std::size_t length = bytes.size(); length-- > 0;) {
      std::filesystem::resize_file(folder.path() + '/' + name, length);
      EXPECT_THAT([&] { voxels_in_folder(folder.path()); },
                  testing::ThrowsMessage<Error>(testing::StartsWith("sample")))
          << name << " at " << length;
    }
  }
}

TEST(Names, AreOrderedByTheirNumbers) {
  const std::array names{"t", "t-2", "t2", "t2a9", "t2a10", "t09", "t10", "ta"};
  for (std::size_t first = 0; first < names.size(); ++first) {
    for (std::size_t second = 0; second < names.size(); ++second)
      EXPECT_EQ(is_before_by_numbers(names.at(first), names.at(second)), first < second);
  }
}

}  // namespace
}  // namespace teravox
