// The reader of HDF5 files: those of IDIA's schema, and any dataset of numbers.

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/cubes/hdf5_voxels.hpp"
#include "common/formats/cubes/readers.hpp"

namespace teravox {
namespace {

constexpr const char* idia_dataset = "/0/DATA";

std::string some_paths(const std::vector<Dataset>& images) {
  constexpr std::size_t most_named = 8;
  std::string paths;
  for (std::size_t index = 0; index < lesser(images.size(), most_named); ++index)
    paths +=
        fmt::format("{}{:.100}", index > 0 ? ", " : "", printable(as_utf8(images[index].name)));
  return images.size() > most_named ? paths + " and others" : paths;
}

class Hdf5Reader final : public DescribedReader {
 public:
  Hdf5Reader(const CubeOrigin& origin, const CubeIdentity* known) : DescribedReader(origin) {
    files_[origin.path] = &open_part(origin.path, name());
    const Hdf5Lock lock;
    ImageDescription image;
    chosen_ = known != nullptr ? Dataset{known->dataset, known->dataset_path, {}} : choose(image);
    const std::optional<Hdf5Place> place = find(chosen_.name);
    const Hdf5Id dataset = open_at(place);
    require_own_hdf5_values(dataset, name());
    image.lengths = hdf5_lengths(dataset);
    if (!place || image.lengths.empty()) throw lack_of(chosen_.name);
    check_lengths(image.lengths);
    if (chosen_.name.ends_with("/DATA"))
      add_hdf5_attributes(open_at(find(chosen_.name.substr(0, chosen_.name.rfind('/')))), image);
    add_hdf5_attributes(dataset, image);
    adopt(std::move(image));
    voxels_.emplace(*files_.at(place->file), *place, axes());
  }

  CubeIdentity identity() override {
    CubeIdentity own = DescribedReader::identity();
    own.dataset = chosen_.number;
    own.dataset_path = chosen_.name;
    return own;
  }
  [[nodiscard]] std::string format() const override { return "hdf5"; }
  CubeMetadata metadata() override {
    CubeMetadata cube = DescribedReader::metadata();
    if (voxels_->lacks_chunks())
      cube.warnings.emplace_back(
          "some chunks of the dataset were never written, and read as its fill value; if the file "
          "is incomplete, make it again");
    return cube;
  }
  [[nodiscard]] Voxel tile_shape() const override { return voxels_->tile_shape(); }
  /// A compressed chunk of many channels would be inflated again for each slab of them.
  bool allows_seeking() override {
    return DescribedReader::allows_seeking() && !(voxels_->is_filtered() && tile_shape().z > 1);
  }
  Index voxel_bytes() override { return voxels_->value_bytes(); }
  void expect(const Box& box) override { voxels_->expect(box); }
  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) override {
    voxels_->read({box, first, strides}, pool);
  }

 private:
  std::optional<Hdf5Place> find(const std::string& path) {
    return follow_hdf5_links({origin().path, path}, name(), [this](const std::string& other) {
      const std::string called = name() + ": the file that it links to";
      const std::string real = real_path_of_part(other, origin().roots, called);
      if (!files_.contains(real)) files_[real] = &open_part(other, called);
      return real;
    });
  }

  [[nodiscard]] Hdf5Id open_at(const std::optional<Hdf5Place>& place) const {
    return place ? open_hdf5_object(open_hdf5_file(place->file, name()), place->path) : Hdf5Id();
  }

  [[nodiscard]] std::vector<Dataset> images() const {
    return hdf5_images(open_hdf5_file(origin().path, name()));
  }

  [[nodiscard]] Error lack_of(const std::string& wanted) const {
    const std::vector<Dataset> all = images();
    return refusal(
        fmt::format("there is no dataset of numbers at {}; {}", printable(as_utf8(wanted)),
                    all.empty() ? "the file has none" : "--hdu can be " + some_paths(all)));
  }

  /// A number counts the images as list_datasets() does.
  Dataset choose(ImageDescription& image) {
    const std::string& wanted = origin().dataset;
    if (wanted.empty() && find(idia_dataset)) return {0, idia_dataset, {}};
    const std::vector<Dataset> all = images();
    if (const auto number = parse_integer(wanted); number >= 0 && number < std::ssize(all))
      return all[*number];
    if (!wanted.empty()) {
      const std::string path = wanted.starts_with('/') ? wanted : '/' + wanted;
      const auto listed = std::ranges::find(all, path, &Dataset::name);
      return listed != all.end() ? *listed : Dataset{0, path, {}};
    }
    if (all.empty())
      throw refusal(
          "the file has no dataset of numbers with two or more axes; if a link leads to "
          "one, name that with --hdu");
    const auto cube =
        std::ranges::find_if(all, [](const Dataset& one) { return one.lengths.size() >= 3; });
    const Dataset& first = cube != all.end() ? *cube : all.front();
    if (all.size() > 1)
      image.warnings.push_back(fmt::format("the dataset {} is used; --hdu can be {}",
                                           some_paths({first}), some_paths(all)));
    return first;
  }

  std::map<std::string, const StoredFile*> files_;  ///< The keys are real paths.
  Dataset chosen_;
  std::optional<Hdf5Voxels> voxels_;
};

}  // namespace

std::unique_ptr<CubeReader> open_hdf5(const CubeOrigin& origin, const CubeIdentity* known) {
  return std::make_unique<Hdf5Reader>(origin, known);
}

std::vector<Dataset> list_hdf5_datasets(const CubeOrigin& origin) {
  const Hdf5Lock lock;
  return hdf5_images(open_hdf5_file(origin.path, printable(origin.name)));
}

}  // namespace teravox
