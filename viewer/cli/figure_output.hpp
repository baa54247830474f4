// The options of a figure, and its way through teravox-viewer, which draws it, into a file.
#pragma once

#include <optional>

#include "common/commands/option_table.hpp"
#include "viewer/cli/figure_images.hpp"
#include "viewer/cli/output_options.hpp"
#include "viewer/cli/service_link.hpp"
#include "viewer/connection/piped_program.hpp"
#include "viewer/drawing/order.pb.h"

namespace teravox {

class FigureOutput {
 public:
  /// Each kind of figure has the options of the kinds before it.
  enum class Kind : std::uint8_t { rendering, curve, image, map };

  wire::FigureOrder order;
  std::string contour_path;  ///< This names the image whose contours are wanted, if any.

  void declare(Options& options, Kind kind);
  /// Returns whether -o names a figure, and if so opens the file and starts the drawing program.
  bool begin(const OutputOptions& output);
  /// Starts the drawing program alone, for a command that writes its files itself.
  void start(Format format);
  /// Throws if a figure's option was given. `remedy` says how to ask for a figure.
  void refuse_options(const std::string& remedy) const;

  /// Sets the figure's width unless the user has.
  void prefer_width(double millimetres);
  /// Returns the figure's width in pixels, which no image in it need exceed.
  [[nodiscard]] Index pixels_across();
  void read_header(ServiceLink& service, const wire::CubeRef& cube, Report& report);
  /// Reads the header, and runs a request that can bin its one image, which the order then has.
  template <class Reply, class Request>
  Reply fetch(ServiceLink& service, Request& request, HeaderCards& cards, Report& report) {
    request.set_longest_side(pixels_across());
    read_header(service, request.cube(), report);
    return service.call<Reply>(request, report, image_reader(*order.add_images(), cards));
  }

  /// Returns the figure in the order's format.
  std::string draw(Report& report);
  /// Draws the figure into the file that begin() opened.
  void finish(const OutputOptions& output, Report& report);

 private:
  OptionList table_;
  GivenOptions given_;
  std::unique_ptr<OutputFile> file_;
  std::optional<PipedProgram> drawer_;
};

}  // namespace teravox
