// Chooses the reader for a file. FITS is the only format so far.

#include "common/formats/cubes/cube_reader.hpp"

#include "common/formats/cubes/fits_metadata.hpp"
#include "common/formats/cubes/fits_voxels.hpp"

namespace teravox {
namespace {

class FitsReader final : public CubeReader {
 public:
  FitsReader(const CubeOrigin& origin, std::optional<int> known_hdu) : file_(origin, known_hdu) {}

  CubeIdentity identity() override {
    return {file_.source().identity(), file_.hdu(), file_.axes().planes};
  }
  CubeMetadata metadata() override { return read_metadata(file_); }
  [[nodiscard]] AxisOrder order() const override { return file_.axes().order(); }
  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) override {
    if (!voxels_) voxels_.emplace(file_);
    voxels_->read(box, first, strides, pool);
  }
  void verify_rest() override { file_.source().verify_to_end(); }

 private:
  FitsFile file_;
  std::optional<FitsVoxels> voxels_;
};

}  // namespace

std::unique_ptr<CubeReader> open_cube(const CubeOrigin& origin) {
  return std::make_unique<FitsReader>(origin, std::nullopt);
}

std::unique_ptr<CubeReader> reopen_cube(const CubeOrigin& origin, const CubeIdentity& identity) {
  return std::make_unique<FitsReader>(origin, identity.dataset);
}

}  // namespace teravox
