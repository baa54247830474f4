// What the readers of CASA, MIRIAD and HDF5 share. Each describes its image in FITS cards, so that
// all formats have one way to their coordinates.
#pragma once

#include <list>

#include "common/base/error.hpp"
#include "common/formats/cubes/cube_reader.hpp"
#include "common/formats/cubes/stored_array.hpp"
#include "common/formats/cubes/stored_file.hpp"

namespace teravox {

struct ImageDescription {
  std::vector<Index> lengths;
  HeaderCards cards = {};
  std::map<int, LookupTable> tables = {};
  std::vector<std::string> warnings = {};

  /// A value that is not finite is left out.
  void set_number(std::string_view key, double value);
  /// Describes an axis whose value is `value` at `pixel`, which counts from 0.
  void set_axis(int axis, const std::string& type, const std::string& unit, double value,
                double pixel, double step);
  /// Describes a spectral axis by its value at each pixel, in SI units: as a linear one if they are
  /// even, and otherwise by a table.
  void set_spectral_axis(int axis, const std::string& type, const std::vector<double>& values);
};

/// Says whether values lie within a millionth of a step of a straight line.
bool are_even(const std::vector<double>& values);

/// Returns what a FITS file with this description would give. It has no name yet.
CubeMetadata metadata_of_image(const ImageDescription& image, const AxisMap& axes);

class DescribedReader : public CubeReader {
 public:
  CubeIdentity identity() override { return {joint_identity(opened_), 0, axes_.planes}; }
  std::vector<std::string> parts() final { return parts_; }
  CubeMetadata metadata() override;
  [[nodiscard]] AxisOrder order() const final { return axes_.order(); }
  bool allows_seeking() override { return order() == memory_order; }
  bool has_changed() final { return joint_identity_of(parts_) != joint_identity(opened_); }
  void verify_rest() final {}

 protected:
  explicit DescribedReader(CubeOrigin origin);

  [[nodiscard]] const CubeOrigin& origin() const { return origin_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const AxisMap& axes() const { return axes_; }
  [[nodiscard]] Error refusal(const std::string& cause) const {
    return Error(name_ + ": " + cause);
  }

  /// Opens one of the cube's files, which stays open. Errors call it `called`.
  const StoredFile& open_part(const std::string& path, const std::string& called);
  /// Opens a file in the cube's folder.
  const StoredFile& open_item(const std::string& item);
  /// Says whether the cube's folder has this file. If not, its coming will count as a change.
  bool has_item(const std::string& item);

  /// Throws unless an image could have these lengths.
  void check_lengths(const std::vector<Index>& lengths) const;
  /// Throws if --hdu names anything but the one image that a folder holds.
  void check_dataset() const;
  /// Chooses the cube's axes. Call it once.
  void adopt(ImageDescription image);

 private:
  CubeOrigin origin_;
  std::string name_;
  std::list<StoredFile> files_;
  std::vector<std::string> parts_;
  std::vector<FileIdentity> opened_;  ///< There is one for each part.
  ImageDescription image_;
  AxisMap axes_;
};

/// Returns a source that reads from a file, which must outlive it.
inline ByteSource bytes_of(const StoredFile& file, Index first_byte = 0) {
  return [&file, first_byte](Index offset, std::span<std::byte> bytes) {
    file.read(first_byte + offset, bytes);
  };
}

}  // namespace teravox
