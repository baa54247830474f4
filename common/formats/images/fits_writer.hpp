// Writes FITS as a stream, so that a cube need never be in memory and the file need have no name
// until it is whole. CFITSIO can do neither.
#pragma once

#include <span>
#include <vector>

#include "common/astro/header_cards.hpp"
#include "common/host/output_file.hpp"

namespace teravox {

/// Values come as floats. A mask stores them as 32-bit integers, with 0 for a blank.
enum class Stored : std::uint8_t { as_floats, as_integers };

/// Returns the structural keys of an image, followed by `cards`.
HeaderCards image_header(const std::vector<Index>& shape, const HeaderCards& cards,
                         bool is_extension, Stored stored = Stored::as_floats);

class FitsWriter {
 public:
  explicit FitsWriter(OutputFile& file, Stored stored = Stored::as_floats)
      : file_(file), stored_(stored) {}

  /// Starts an image: the primary one first, then extensions. `cards` has no structural
  /// keys.
  void begin_image(const std::vector<Index>& shape, const HeaderCards& cards);
  /// Writes the next values of the current image.
  void write(std::span<const float> values) {
    write_native({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  /// Works like write(), but takes the bytes of floats in this machine's byte order.
  void write_native(std::string_view floats);
  /// Ends the current image, which must have all its values, and writes whole extensions after it.
  void append_extensions(std::string_view bytes);
  [[nodiscard]] double fraction_written() const {
    return static_cast<double>(written_bytes_) / static_cast<double>(data_bytes_);
  }
  /// Throws unless every image got all its values.
  void commit();

 private:
  void begin_unit(const HeaderCards& header, Index data_bytes);
  void end_unit();

  OutputFile& file_;
  Stored stored_;
  bool has_primary_ = false;
  Index data_bytes_ = 0;
  Index written_bytes_ = 0;
};

}  // namespace teravox
