// The reader of FITS cubes.

#include "common/formats/cubes/fits_metadata.hpp"
#include "common/formats/cubes/fits_voxels.hpp"
#include "common/formats/cubes/readers.hpp"

namespace teravox {
namespace {

class FitsReader final : public CubeReader {
 public:
  FitsReader(const CubeOrigin& origin, std::optional<int> known_hdu)
      : path_(origin.path), file_(origin, known_hdu) {}

  CubeIdentity identity() override {
    return {file_.source().identity(), file_.hdu(), file_.axes().planes};
  }
  std::vector<std::string> parts() override { return {path_}; }
  [[nodiscard]] std::string format() const override { return "fits"; }
  CubeMetadata metadata() override { return read_metadata(file_); }
  [[nodiscard]] AxisOrder order() const override { return file_.axes().order(); }
  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) override {
    voxels().read({box, first, strides}, pool);
  }
  bool allows_seeking() override { return !file_.source().is_gzip() && order() == memory_order; }
  std::optional<PlainImage> plain_image() override { return voxels().plain_image(); }
  Index voxel_bytes() override { return voxels().value_bytes(); }
  bool has_changed() override {
    return identity_of(file_.source().file().path()) != file_.source().identity();
  }
  void expect(const Box& box) override { voxels().expect(box); }
  void verify_rest() override { file_.source().verify_to_end(); }

 private:
  FitsVoxels& voxels() { return voxels_ ? *voxels_ : voxels_.emplace(file_); }

  std::string path_;
  FitsFile file_;
  std::optional<FitsVoxels> voxels_;
};

}  // namespace

std::unique_ptr<CubeReader> open_fits(const CubeOrigin& origin, const CubeIdentity* known) {
  return std::make_unique<FitsReader>(
      origin, known != nullptr ? std::optional(known->dataset) : std::nullopt);
}

std::vector<Dataset> list_fits_datasets(const CubeOrigin& origin) {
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
