// Writes a request's mesh parts as they arrive, as binary PLY or as OBJ.
#pragma once

#include <memory>
#include <string>

#include "common/host/output_file.hpp"
#include "common/protocol/operations/isosurface.pb.h"

namespace teravox {

class MeshFile {
 public:
  enum class Format : std::uint8_t { ply, obj };

  MeshFile(std::unique_ptr<OutputFile> file, Format format, std::string origin)
      : file_(std::move(file)), format_(format), origin_(std::move(origin)) {}

  /// Takes a serialised MeshPart.
  void take(const std::string& bytes);
  void commit() { file_->commit(); }

 private:
  void write_ply(const wire::MeshPart& part);
  void write_obj(const wire::MeshPart& part);

  std::unique_ptr<OutputFile> file_;
  Format format_;
  std::string origin_;
  bool has_started_ = false;
};

/// Some readers of PLY and VTK want a comment to be so.
std::string short_ascii_line(const std::string& text);

wire::MeshPart parse_mesh_part(const std::string& bytes);

}  // namespace teravox
