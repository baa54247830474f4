// A FITS image that several processes fill at once, each with its own boxes.
#pragma once

#include <string>

#include "common/base/raw_vector.hpp"
#include "common/formats/images/image_header.hpp"
#include "common/host/descriptor.hpp"
#include "common/host/output_file.hpp"

namespace teravox {

/// Says where each voxel of a box lies in a file.
struct SharedImage {
  std::string path;
  Index first_byte = 0;
  Box box;

  /// Writes all of the file but the values. Commit the file once every writer has finished.
  static SharedImage lay_out(OutputFile& file, const ImageHeader& header, const Box& box);
};

class SharedImageWriter {
 public:
  explicit SharedImageWriter(SharedImage image);

  /// The values have x varying fastest.
  void write(const Box& piece, RawVector<float> values);
  /// Network file systems report a full disk only when this flushes the data.
  void finish();

 private:
  void write_span(const float* values, Index count, Voxel first);
  [[noreturn]] void fail() const;

  SharedImage image_;
  Descriptor file_;
};

}  // namespace teravox
