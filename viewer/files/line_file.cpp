#include "viewer/files/line_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "common/base/error.hpp"
#include "viewer/files/mesh_file.hpp"

namespace teravox {
namespace {

template <class Number>
void append_binary(std::string& bytes, Number number, std::endian order) {
  auto own = std::bit_cast<std::array<char, sizeof number>>(number);
  if (order != std::endian::native) std::ranges::reverse(own);
  bytes.append(own.data(), own.size());
}

}  // namespace

wire::LinePart parse_line_part(const std::string& bytes, Index lines) {
  wire::LinePart part;
  if (!part.ParseFromString(bytes) || part.points_size() != 4 * Index{part.lines_size()} ||
      std::ranges::any_of(part.lines(), [lines](Index line) { return line >= lines; }))
    throw Error("the service sent damaged lines", Fault::unreachable);
  return part;
}

LineFile::LineFile(std::unique_ptr<OutputFile> file, Format format, Index lines,
                   const std::string& origin)
    : file_(std::move(file)),
      format_(format),
      origin_(short_ascii_line(origin)),
      counts_(static_cast<std::size_t>(lines)) {}

std::string LineFile::heading(Index points) const {
  if (format_ == Format::csv) return "line,t,x,y,z\n";
  if (format_ == Format::vtk)
    return fmt::format(
        "# vtk DataFile Version 3.0\n{}\nBINARY\nDATASET POLYDATA\nPOINTS {} double\n", origin_,
        points);
  return fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\nproperty double x\n"
      "property double y\nproperty double z\nproperty double t\n"
      "element edge {}\nproperty int vertex1\nproperty int vertex2\nend_header\n",
      origin_, points, points - std::ssize(counts_));
}

void LineFile::take(const std::string& bytes) {
  const wire::LinePart part = parse_line_part(bytes, std::ssize(counts_));
  std::string text = std::exchange(has_started_, true) ? "" : heading(part.all_points());
  for (int index = 0; index < part.lines_size(); ++index) {
    const double* const point = part.points().data() + Index{4} * index;
    ++counts_[part.lines(index)];
    if (format_ == Format::csv) {
      // A place is known to about 1e-7 of a voxel.
      fmt::format_to(std::back_inserter(text), "{},{:.15g},{:.7f},{:.7f},{:.7f}\n",
                     part.lines(index), point[0], point[1], point[2], point[3]);
    } else if (format_ == Format::ply) {
      for (const int field : {1, 2, 3, 0}) append_binary(text, point[field], std::endian::little);
    } else {
      for (const int field : {1, 2, 3}) append_binary(text, point[field], std::endian::big);
      times_.push_back(point[0]);
    }
  }
  file_->write(text);
}

void LineFile::write_edges() {
  std::int32_t vertex = 0;
  for (const Index count : counts_) {
    std::string bytes;
    for (Index edge = 1; edge < count; ++edge) {
      append_binary(bytes, vertex, std::endian::little);
      append_binary(bytes, ++vertex, std::endian::little);
    }
    ++vertex;
    file_->write(bytes);
  }
}

/// A seed that never moved is a point in no cell.
void LineFile::write_cells_and_times() {
  const Index unmoved = std::ranges::count(counts_, 1);
  const Index cells = std::ssize(counts_) - unmoved;
  if (cells > 0)
    file_->write(fmt::format("\nLINES {} {}\n", cells, cells + std::ssize(times_) - unmoved));
  std::int32_t first = 0;
  for (const Index count : counts_) {
    std::string bytes;
    append_binary(bytes, static_cast<std::int32_t>(count), std::endian::big);
    for (Index index = 0; index < count; ++index) append_binary(bytes, first++, std::endian::big);
    if (count > 1) file_->write(bytes);
  }
  std::string bytes =
      fmt::format("\nPOINT_DATA {}\nSCALARS t double 1\nLOOKUP_TABLE default\n", times_.size());
  for (const double time : times_) append_binary(bytes, time, std::endian::big);
  file_->write(bytes + '\n');
}

void LineFile::commit() {
  if (format_ == Format::ply) write_edges();
  if (format_ == Format::vtk) write_cells_and_times();
  file_->commit();
}

}  // namespace teravox
