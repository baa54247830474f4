#include "viewer/cli/output_options.hpp"

#include <algorithm>
#include <array>

#include "common/base/text.hpp"

namespace teravox {
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 15> extensions{{{".csv", Format::csv},
                                                                          {".fits", Format::fits},
                                                                          {".fit", Format::fits},
                                                                          {".fts", Format::fits},
                                                                          {".png", Format::png},
                                                                          {".pdf", Format::pdf},
                                                                          {".svg", Format::svg},
                                                                          {".gif", Format::gif},
                                                                          {".mp4", Format::mp4},
                                                                          {".json", Format::json},
                                                                          {".vot", Format::vot},
                                                                          {".xml", Format::vot},
                                                                          {".ply", Format::ply},
                                                                          {".obj", Format::obj},
                                                                          {".vtk", Format::vtk}}};

}  // namespace

void OutputOptions::declare(Options& options, const std::vector<Format>& formats,
                            const std::string& help) {
  options.value("-o,--output", "FILE", help, [this, formats](const std::string& text) {
    path = text;
    std::string known;
    for (const Format allowed : formats) {
      for (const auto& [extension, meaning] : extensions) {
        if (meaning == allowed && upper_case(text).ends_with(upper_case(extension)))
          format = meaning;
      }
      known += known.empty() ? "" : " or ";
      known += std::ranges::find(extensions, allowed, &std::pair<std::string_view, Format>::second)
                   ->first;
    }
    if (format == Format::none)
      throw usage_error("cannot tell a format from '" + text + "'; end the name with " + known);
  });
  options.flag("--overwrite", overwrite, "Replace what is already there");
}

std::unique_ptr<OutputFile> OutputOptions::open() const {
  if (path.empty()) throw usage_error("-o is needed, to name the file to write");
  return std::make_unique<OutputFile>(path, overwrite);
}

void OutputOptions::report_written(Report& report) const {
  if (path.empty()) return;
  report.set("output", path);
  report.line("wrote", path);
}

}  // namespace teravox
