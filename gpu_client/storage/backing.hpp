// Where a streamed store's voxels really lie: in a cube's own file, or in a scratch file.
#pragma once

#include <memory>
#include <span>

#include "common/formats/cubes/cube_reader.hpp"
#include "common/steps/storage.hpp"

namespace teravox {

class Backing {
 public:
  Backing() = default;
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;
  virtual ~Backing() = default;

  /// Writes the box's first voxel to `first`, and the others at these strides.
  virtual void read(const Box& box, float* first, Voxel strides) = 0;
  virtual void write(const Box& box, std::span<const float> values) = 0;
  /// Hints that a box will soon be read.
  virtual void expect(const Box& box) = 0;
};

/// Reads a cube's file. A read throws if the file has changed, so no answer mixes two versions.
class FileBacking final : public Backing {
 public:
  /// `identity` is what the server saw when it read the header.
  FileBacking(const CubeOrigin& origin, const CubeIdentity& identity, ThreadPool& pool);

  [[nodiscard]] VoxelReader& reader() const { return *reader_; }
  void read(const Box& box, float* first, Voxel strides) override;
  void write(const Box& box, std::span<const float> values) override;
  void expect(const Box& box) override { reader_->expect(box); }

 private:
  std::string name_;
  std::unique_ptr<VoxelReader> reader_;
  ThreadPool& pool_;
};

/// Keeps float32 voxels in a file with no name, which ends with the process. On the host tier that
/// file lies in memory. If `reserves` is set, a disk that is too full gives its error at once.
std::unique_ptr<Backing> make_scratch_backing(const Box& box, const Storage& storage,
                                              ThreadPool& pool, bool reserves = true);

/// Counts the bytes of voxels that the calling thread has had read from files. Each step runs on
/// one thread, even if it pauses, so this tells what a request has cost.
Index& bytes_read_by_this_thread();

}  // namespace teravox
