// The options -o and --overwrite, which commands that write a file share.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "common/host/output_file.hpp"
#include "common/options/options.hpp"
#include "viewer/cli/command.hpp"

namespace teravox {

enum class Format : std::uint8_t {
  none,
  fits,
  png,
  pdf,
  svg,
  gif,
  mp4,
  csv,
  json,
  vot,
  ply,
  obj,
  vtk
};

struct OutputOptions {
  std::string path;
  Format format = Format::none;  ///< The path's extension decides this.
  bool overwrite = false;

  void declare(Options& options, const std::vector<Format>& formats, const std::string& help);

  /// Call this before the work, so that an existing file is refused early. Throws without -o.
  [[nodiscard]] std::unique_ptr<OutputFile> open() const;

  void report_written(Report& report) const;
};

}  // namespace teravox
