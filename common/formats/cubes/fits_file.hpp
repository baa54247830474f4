// An open FITS file, and the cube chosen in it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/astro/axes.hpp"
#include "common/astro/coordinate_cards.hpp"
#include "common/formats/cubes/cube_reader.hpp"
#include "common/formats/cubes/fits_bytes.hpp"
#include "common/formats/cubes/fits_handle.hpp"

namespace teravox {

/// Says whether an image is small enough that no position or count of bytes can overflow.
bool is_possible_size(const std::vector<Index>& lengths);

class FitsFile {
 public:
  /// Reads headers only. Without `known_hdu`, it finds the HDU and checks that the file is long
  /// enough to hold it. With it, a gzip file is inflated no further than that HDU.
  FitsFile(const CubeOrigin& origin, std::optional<int> known_hdu);

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  [[nodiscard]] int hdu() const { return hdu_; }
  [[nodiscard]] const HeaderCards& header() const { return header_; }
  /// Returns the header with any cards that it inherits from the primary header.
  [[nodiscard]] const HeaderCards& described() const { return inherited_ ? *inherited_ : header_; }
  [[nodiscard]] const CoordinateCards& coordinates() const { return coordinates_; }
  [[nodiscard]] const AxisMap& axes() const { return axes_; }
  [[nodiscard]] Box box() const { return {{}, axes_.shape()}; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] FitsBytes& source() { return source_; }
  /// Returns the handle, moved to the cube's HDU.
  [[nodiscard]] FitsHandle& fits();

 private:
  int find_default_hdu();
  int find_hdu(const std::string& wanted);
  void check_length();
  std::optional<HeaderCards> inherit();

  FitsBytes source_;
  Descriptor skeleton_;
  FitsHandle fits_;
  std::vector<std::string> warnings_;
  int hdu_;
  HeaderCards header_;
  std::optional<HeaderCards> inherited_;
  CoordinateCards coordinates_;
  AxisMap axes_;
};

}  // namespace teravox
