#include "viewer/files/mesh_file.hpp"

#include <fmt/format.h>
#include <bit>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {

wire::MeshPart parse_mesh_part(const std::string& bytes) {
  wire::MeshPart part;
  if (!part.ParseFromString(bytes) || part.vertices_size() % 3 != 0 ||
      part.triangles_size() % 3 != 0)
    throw Error("the service sent a damaged mesh", Fault::unreachable);
  return part;
}

std::string short_ascii_line(const std::string& text) {
  std::string line = printable(text).substr(0, 200);
  std::erase_if(line, [](unsigned char letter) { return letter > '~'; });
  return line;
}

void MeshFile::take(const std::string& bytes) {
  const wire::MeshPart part = parse_mesh_part(bytes);
  if (format_ == Format::ply) write_ply(part);
  if (format_ == Format::obj) write_obj(part);
  has_started_ = true;
}

void MeshFile::write_ply(const wire::MeshPart& part) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes;
  if (!has_started_) {
    bytes = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\nproperty float "
        "x\nproperty float y\nproperty float z\n"
        "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        short_ascii_line(origin_), part.all_vertices(), part.all_triangles());
  }
  if (!part.vertices().empty())
    bytes.append(reinterpret_cast<const char*>(part.vertices().data()),
                 sizeof(float) * part.vertices_size());
  for (int first = 0; first < part.triangles_size(); first += 3) {
    bytes += '\3';
    bytes.append(reinterpret_cast<const char*>(part.triangles().data() + first),
                 3 * sizeof(std::uint32_t));
  }
  file_->write(bytes);
}

void MeshFile::write_obj(const wire::MeshPart& part) {
  std::string text = has_started_ ? "" : "# " + printable(origin_) + '\n';
  for (int first = 0; first < part.vertices_size(); first += 3)
    fmt::format_to(std::back_inserter(text), "v {} {} {}\n", part.vertices(first),
                   part.vertices(first + 1), part.vertices(first + 2));
  for (int first = 0; first < part.triangles_size(); first += 3)
    fmt::format_to(std::back_inserter(text), "f {} {} {}\n", part.triangles(first) + 1,
                   part.triangles(first + 1) + 1, part.triangles(first + 2) + 1);
  file_->write(text);
}

}  // namespace teravox
