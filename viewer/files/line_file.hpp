// Writes the lines of a trace as their parts arrive, as CSV, binary PLY or binary legacy VTK.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/host/output_file.hpp"
#include "common/protocol/operations/trace.pb.h"

namespace teravox {

class LineFile {
 public:
  enum class Format : std::uint8_t { csv, ply, vtk };

  LineFile(std::unique_ptr<OutputFile> file, Format format, Index lines, const std::string& origin);

  /// Takes a serialised LinePart.
  void take(const std::string& bytes);
  void commit();

 private:
  [[nodiscard]] std::string heading(Index points) const;
  void write_edges();
  void write_cells_and_times();

  std::unique_ptr<OutputFile> file_;
  Format format_;
  std::string origin_;
  std::vector<Index> counts_;  ///< These are the points of each line so far.
  std::vector<double> times_;  ///< VTK has these after all the points.
  bool has_started_ = false;
};

/// Throws unless every point belongs to one of this many lines.
wire::LinePart parse_line_part(const std::string& bytes, Index lines);

}  // namespace teravox
