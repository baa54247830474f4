// Reads a cube from a file of any format. No code outside this folder knows which format that is.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/astro/cube_metadata.hpp"
#include "common/base/error.hpp"
#include "common/formats/cubes/decoding.hpp"
#include "common/host/file_identity.hpp"
#include "common/host/thread_pool.hpp"

namespace teravox {

/// Identifies the cube that a CubeOrigin was resolved to.
struct CubeIdentity {
  FileIdentity file;  ///< This is the joint identity of all the cube's parts.
  int dataset = 0;
  std::vector<Index> planes = {};  ///< A file axis that the cube leaves out is read at this plane.
  std::string dataset_path = {};   ///< An HDF5 file's datasets go by their paths.

  friend bool operator==(const CubeIdentity&, const CubeIdentity&) = default;
};

/// An image whose rows follow each other in a file, so that it can be read without its header.
struct PlainImage {
  Index first_byte = 0;
  Index width = 0;
  Encoding encoding;

  friend bool operator==(const PlainImage&, const PlainImage&) = default;
};

/// One of the files that a pattern matches.
struct MatchedFile {
  std::string path;
  std::string name;
  CubeIdentity identity = {};
  std::optional<PlainImage> plain = {};

  friend bool operator==(const MatchedFile&, const MatchedFile&) = default;
};

/// A cube as a user names it.
struct CubeOrigin {
  std::string path;
  std::string name;  ///< Messages call the file by this name.
  /// This is an HDU's number from 0, or its name. If it is empty, the first cube or image is taken.
  std::string dataset = {};
  std::string stokes = {};  ///< See map_axes().
  Index step = 0;           ///< This chooses along an axis of time that the cube leaves out.
  /// Every file that the cube leads to must lie under one of these. See RealPath::lies_under().
  std::vector<std::string> roots = {};
  /// If `path` is a pattern of images, there is one of these for each channel.
  std::vector<MatchedFile> images = {};

  /// Returns the origin of a file that this pattern matches.
  [[nodiscard]] CubeOrigin of(const MatchedFile& file) const {
    return {file.path, file.name, dataset, stokes, 0, roots};
  }
  friend bool operator==(const CubeOrigin&, const CubeOrigin&) = default;
};

/// What a client needs of a cube. One thread uses a reader at a time.
class VoxelReader {
 public:
  VoxelReader() = default;
  VoxelReader(const VoxelReader&) = delete;
  VoxelReader& operator=(const VoxelReader&) = delete;
  virtual ~VoxelReader() = default;

  /// Returns the cube's axes from the fastest in the file to the slowest. Chunks are read most
  /// quickly if they are cut in this order.
  [[nodiscard]] virtual AxisOrder order() const = 0;
  /// Boxes are read most quickly if they are cut at the faces of tiles of this shape.
  [[nodiscard]] virtual Voxel tile_shape() const { return {1, 1, 1}; }
  /// Returns the size of a voxel in the file, before any compression.
  [[nodiscard]] virtual Index voxel_bytes() = 0;
  /// Says whether a file has been written to, or has lost its name, since it was opened.
  [[nodiscard]] virtual bool has_changed() = 0;
  /// Hints that a box will soon be read.
  virtual void expect(const Box& box) = 0;
  /// Reads a box as float32, with NaN for every kind of blank. Its first voxel goes to `first`.
  virtual void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) = 0;
  /// Throws if a checksum beyond the voxels that were read shows the file to be damaged.
  virtual void verify_rest() = 0;
};

/// What the server needs too.
class CubeReader : public VoxelReader {
 public:
  [[nodiscard]] virtual CubeIdentity identity() = 0;
  /// Returns the paths whose joint identity is the cube's. Some may name no file as yet.
  [[nodiscard]] virtual std::vector<std::string> parts() = 0;
  /// Returns "fits", "casa", "miriad" or "hdf5".
  [[nodiscard]] virtual std::string format() const = 0;
  [[nodiscard]] virtual CubeMetadata metadata() = 0;
  /// Says whether any box can be read without reading much else. If not, a streamed cube is first
  /// copied to a scratch file.
  [[nodiscard]] virtual bool allows_seeking() = 0;
  /// Describes the first channel, if that is stored so simply.
  [[nodiscard]] virtual std::optional<PlainImage> plain_image() { return std::nullopt; }
};

/// Says whether a folder is a CASA or MIRIAD image, as far as the names in it tell.
bool is_image_folder(const std::string& path);

/// Reads headers only. Throws if the file has no such cube, or is too short to hold it.
std::unique_ptr<CubeReader> open_cube(const CubeOrigin& origin);

/// Opens a cube that has been checked already, and reads no more of it than is needed. Throws if it
/// has changed since then.
std::unique_ptr<VoxelReader> reopen_cube(const CubeOrigin& origin, const CubeIdentity& identity);

Error changed_while_read(const std::string& name);
/// Throws unless a client sees the file that the server saw.
void require_unchanged(const std::string& name, const FileIdentity& seen, const FileIdentity& now);

inline constexpr std::size_t most_header_bytes = 4U << 20U;

/// Returns what a FITS file with these cards would give. Cards that describe the storage are
/// ignored. `shape` is along the cube's own x, y and z, and any other axis has one plane. Throws if
/// no file could have that shape, or if the cards are not whole or exceed `most_header_bytes`.
CubeMetadata metadata_from_cards(const std::string& cards, Voxel shape, const std::string& name);

}  // namespace teravox
