// Reads a cube from a file of any format. No code outside this folder knows which format that is.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/astro/cube_metadata.hpp"
#include "common/host/file_identity.hpp"
#include "common/host/thread_pool.hpp"

namespace teravox {

/// A cube as a user names it.
struct CubeOrigin {
  std::string path;
  std::string name;  ///< Messages call the file by this name.
  /// This is an HDU's number from 0, or its name. If it is empty, the first cube or image is taken.
  std::string dataset = {};
  std::string stokes = {};  ///< See map_axes().

  friend bool operator==(const CubeOrigin&, const CubeOrigin&) = default;
};

/// Identifies the cube that a CubeOrigin was resolved to.
struct CubeIdentity {
  FileIdentity file;
  int dataset = 0;
  std::vector<Index> planes;  ///< A file axis that the cube leaves out is read at this plane.

  friend bool operator==(const CubeIdentity&, const CubeIdentity&) = default;
};

/// One thread uses a reader at a time.
class CubeReader {
 public:
  CubeReader() = default;
  CubeReader(const CubeReader&) = delete;
  CubeReader& operator=(const CubeReader&) = delete;
  virtual ~CubeReader() = default;

  [[nodiscard]] virtual CubeIdentity identity() = 0;
  [[nodiscard]] virtual CubeMetadata metadata() = 0;
  /// Returns the cube's axes from the fastest in the file to the slowest. Chunks are read most
  /// quickly if they are cut in this order.
  [[nodiscard]] virtual AxisOrder order() const = 0;
  /// Says whether any box can be read without reading much else. If not, a streamed cube is first
  /// copied to a scratch file.
  [[nodiscard]] virtual bool allows_seeking() = 0;
  /// Returns the size of a voxel in the file, before any compression.
  [[nodiscard]] virtual Index voxel_bytes() = 0;
  /// Says whether the open file has been written to, or has lost its name, since it was opened.
  [[nodiscard]] virtual bool has_changed() = 0;
  /// Hints that a box will soon be read.
  virtual void expect(const Box& box) = 0;
  /// Reads a box as float32, with NaN for every kind of blank. Its first voxel goes to `first`.
  virtual void read(const Box& box, float* first, Voxel strides, ThreadPool& pool) = 0;
  /// Throws if a checksum beyond the voxels that were read shows the file to be damaged.
  virtual void verify_rest() = 0;
};

/// Reads headers only. Throws if the file has no such cube, or is too short to hold it.
std::unique_ptr<CubeReader> open_cube(const CubeOrigin& origin);

/// Opens a cube that open_cube() has checked already, and reads no more of it than is needed.
std::unique_ptr<CubeReader> reopen_cube(const CubeOrigin& origin, const CubeIdentity& identity);

inline constexpr std::size_t most_header_bytes = 4U << 20U;

/// Returns what a FITS file with these cards would give. Cards that describe the storage are
/// ignored. `shape` is along the cube's own x, y and z, and any other axis has one plane. Throws if
/// no file could have that shape, or if the cards are not whole or exceed `most_header_bytes`.
CubeMetadata metadata_from_cards(const std::string& cards, Voxel shape, const std::string& name);

}  // namespace teravox
