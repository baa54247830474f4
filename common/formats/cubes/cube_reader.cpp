// Chooses the reader for a file. FITS is the only format so far.

#include "common/formats/cubes/cube_reader.hpp"

#include "common/formats/cubes/datasets.hpp"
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
    voxels().read(box, first, strides, pool);
  }
  bool allows_seeking() override { return !file_.source().is_gzip() && order() == memory_order; }
  Index voxel_bytes() override { return voxels().value_bytes(); }
  bool has_changed() override {
    return identity_of(file_.source().file().path()) != file_.source().identity();
  }
  void expect(const Box& box) override { voxels().expect(box); }
  void verify_rest() override { file_.source().verify_to_end(); }

 private:
  FitsVoxels& voxels() { return voxels_ ? *voxels_ : voxels_.emplace(file_); }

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

std::vector<Dataset> list_datasets(const CubeOrigin& origin) {
  FitsFile file(origin, std::nullopt);
  FitsHandle& fits = file.fits();
  std::vector<Dataset> datasets;
  for (int hdu = 0; datasets.size() < most_listed_datasets && fits.move_to(hdu); ++hdu) {
    if (const std::vector<Index> lengths = fits.image_axes(); !lengths.empty())
      datasets.push_back({hdu, fits.keyword("EXTNAME"), lengths});
  }
  return datasets;
}

}  // namespace teravox
