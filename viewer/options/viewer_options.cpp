#include "viewer/options/viewer_options.hpp"

#include "common/base/text.hpp"
#include "common/commands/quantities.hpp"
#include "common/commands/shared_options.hpp"

namespace teravox {

void ViewerOptions::declare(Options& options) {
  options.repeated(
      "cube", "CUBE",
      "A cube or a pattern on the service's machine, or @NAME. The first is shown, in place "
      "of a view's own",
      cubes);
  options.value("--view", "FILE", "A view saved from the File menu", store_text(view));
  options.value("--screenshot", "FILE",
                "Write the window as a .png once every panel is drawn, and exit",
                store_text(screenshot));
  options.value("--export", "FILE", "Write the labelled main view as .png, .pdf or .svg, and exit",
                store_text(figure));
  options.value("--size", "WxH", "Of that figure (default 2400x1800), or else of the window",
                [this](const std::string& text) {
                  const auto sides = read_picture_size(text, 64, 8192);
                  width = sides[0];
                  height = sides[1];
                });
  options.flag("--overwrite", overwrite, "Replace what is already there");
  cube_choice_options().declare(options, cube);
  declare_server(options, server);
  options.heading("Private service, started when there is no --server");
  shape.declare(options);
}

void ViewerOptions::check() const {
  if (!screenshot.empty() && !upper_case(screenshot).ends_with(".PNG"))
    throw usage_error("--screenshot: end the name with .png");
  if (!figure.empty() && cubes.empty() && view.empty())
    throw usage_error("--export needs a cube or a --view");
}

}  // namespace teravox
