// Writes a request's image parts to a FITS file as they arrive.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/formats/images/fits_writer.hpp"

namespace teravox {

/// Adds ORIGIN and HISTORY cards, which name the program and the command that made the file.
HeaderCards with_history(HeaderCards cards, const std::string& command_line);

class ImageFile {
 public:
  ImageFile(std::unique_ptr<OutputFile> file, std::string command_line,
            Stored stored = Stored::as_floats)
      : file_(std::move(file)), writer_(*file_, stored), command_line_(std::move(command_line)) {}

  /// Takes a serialised ImagePart.
  void take(const std::string& bytes);
  /// Finishes the file. Throws if an image is incomplete.
  void commit() { writer_.commit(); }

  /// These two describe the first image in the file.
  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }
  [[nodiscard]] const HeaderCards& cards() const { return cards_; }

 private:
  std::unique_ptr<OutputFile> file_;
  FitsWriter writer_;
  std::string command_line_;
  bool has_started_ = false;
  std::vector<Index> shape_;
  HeaderCards cards_;
};

}  // namespace teravox
