// The reader of a cube that has a file for each channel.

#include <algorithm>
#include <atomic>
#include <list>

#include "common/base/text.hpp"
#include "common/formats/cubes/described_reader.hpp"
#include "common/formats/cubes/readers.hpp"
#include "common/formats/cubes/stored_array.hpp"
#include "common/host/read_ahead.hpp"

namespace teravox {
namespace {

/// Parsing the header of a small image again would take as long as reading its pixels.
class PlainImageReader final : public VoxelReader {
 public:
  PlainImageReader(const MatchedFile& file, const PlainImage& image)
      : file_(file.path, printable(file.name)),
        array_{bytes_of(file_), image.first_byte, image.encoding},
        layout_{0, {1, image.width, 0}} {
    require_unchanged(file.name, file.identity.file, file_.identity());
  }

  [[nodiscard]] AxisOrder order() const override { return memory_order; }
  Index voxel_bytes() override { return array_.encoding.value_bytes(); }
  bool has_changed() override { return identity_of(file_.descriptor().path()) != file_.identity(); }
  void verify_rest() override {}
  void expect(const Box& box) override {
    const Index row_bytes = voxel_bytes() * layout_.strides.y;
    ahead_.expect(box, array_.first_byte, {voxel_bytes(), row_bytes, row_bytes * box.end.y});
  }
  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) override {
    pieces_.read(cut_into_pieces(box, piece_voxels), {box, first, strides}, pool,
                 [this](const Destination& piece, ReadingScratch& scratch) {
                   array_.read(layout_, piece, scratch);
                 });
  }

 private:
  StoredFile file_;
  StoredArray array_;
  ArrayLayout layout_;
  PieceReader pieces_;
  ReadAhead ahead_{file_.descriptor()};
};

/// Opens only the images that are read, and keeps few of them open.
class ImageStack final : public VoxelReader {
 public:
  explicit ImageStack(CubeOrigin origin) : origin_(std::move(origin)) {}

  [[nodiscard]] AxisOrder order() const override { return memory_order; }
  Index voxel_bytes() override { return open_.empty() ? 0 : open_.front().reader->voxel_bytes(); }
  bool has_changed() override { return has_changed_; }
  void verify_rest() override {}

  /// Each open image may have threads that read ahead, so only large planes are worth that.
  void expect(const Box& box) override {
    if (box.shape().z > most_planes_ahead || box.strides().z < 8 * piece_voxels) return;
    try {
      for (Index z = box.begin.z; z < box.end.z; ++z) image(z).expect(box.with(z_axis, {0, 1}));
    } catch (const Error&) {
      open_.clear();  // This was only a hint, and the read will report the fault.
    }
  }

  void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) override {
    const Box plane = box.with(z_axis, {0, 1});
    const auto read_plane = [&](VoxelReader& reader, Index z, ThreadPool& threads) {
      reader.read(plane, first + (z - box.begin.z) * strides.z, strides, threads);
      // Only its end shows whether a gzipped image is sound.
      if (box.begin.y == 0 && box.begin.x == 0) reader.verify_rest();
      if (reader.has_changed()) has_changed_ = true;
    };
    if (box.shape().z < 2 * pool.size()) {
      for (Index z = box.begin.z; z < box.end.z; ++z) read_plane(image(z), z, pool);
      return;
    }
    // Opening a small image takes as long as reading it, so each thread opens its own.
    static_cast<void>(image(box.begin.z));
    pool.for_each(pool.size(), [&](Index part, int /*worker*/) {
      ThreadPool alone(1);
      const Range mine = box.along(z_axis).share(part, pool.size());
      for (Index z = mine.begin; z < mine.end; ++z) {
        const auto kept = std::ranges::find(open_, z, &OpenImage::channel);
        read_plane(kept != open_.end() ? *kept->reader : *reopen(z), z, alone);
      }
    });
  }

 private:
  static constexpr Index most_planes_ahead = 4;
  static constexpr Index most_open = 8 * most_planes_ahead;

  struct OpenImage {
    Index channel;
    std::unique_ptr<VoxelReader> reader;
  };

  [[nodiscard]] std::unique_ptr<VoxelReader> reopen(Index channel) const {
    const MatchedFile& file = origin_.images.at(static_cast<std::size_t>(channel));
    if (file.plain) return std::make_unique<PlainImageReader>(file, *file.plain);
    return reopen_cube(origin_.of(file), file.identity);
  }

  VoxelReader& image(Index channel) {
    const auto kept = std::ranges::find(open_, channel, &OpenImage::channel);
    if (kept != open_.end()) {
      open_.splice(open_.begin(), open_, kept);
    } else {
      open_.push_front({channel, reopen(channel)});
      if (std::ssize(open_) > most_open) open_.pop_back();
    }
    return *open_.front().reader;
  }

  CubeOrigin origin_;
  std::list<OpenImage> open_;  ///< The one that was used last comes first.
  std::atomic<bool> has_changed_ = false;
};

}  // namespace

std::unique_ptr<VoxelReader> open_image_stack(const CubeOrigin& origin) {
  return std::make_unique<ImageStack>(origin);
}

}  // namespace teravox
