// The options of render.

#include "common/commands/render_choices.hpp"
#include "common/commands/shared_options.hpp"
#include "common/formats/settings/transfer_function_file.hpp"
#include "common/protocol/colour_points.hpp"

namespace teravox {
namespace {

using wire::RenderRequest;

OptionList display_options() {
  OptionTable<wire::Display> table;
  table.add("--range", TERAVOX_FIELD(range), syntax::numbers("LO,HI", 2),
            "The values at the ends of the colour map (default: from the noise)");
  table.add("--stretch", TERAVOX_FIELD(stretch), stretch_syntax(),
            "Default: from the noise, or linear with --range");
  table.add("--colormap", TERAVOX_FIELD(colour_map), colour_map_syntax(), "Default: inferno");
  // A transfer function makes these of no use.
  for (Option& option : table.options) {
    option.print = [print = option.print](const Option::Message& display) {
      return static_cast<const wire::Display&>(display).transfer_function().empty() ? print(display)
                                                                                    : std::nullopt;
    };
  }
  return table;
}

std::string load_function(const std::string& path) {
  return path.empty() ? "" : transfer_function_text(read_transfer_function(path));
}

void read_function(RenderRequest& request, const std::string& text) {
  if (text.empty()) return;
  request.clear_display();
  set_transfer_function(*request.mutable_display(), parse_transfer_function(text));
  request.set_mode(RenderRequest::TRANSFER_FUNCTION);
}

std::optional<std::string> written_function(const RenderRequest& request) {
  if (request.display().transfer_function().empty()) return std::nullopt;
  std::string points = transfer_function_text(function_in(request.display()));
  std::erase_if(points, [](char letter) { return letter == ' ' || letter == '\n'; });
  return points;
}

void add_render(OptionTable<RenderRequest>& table) {
  // Options are read in the order of the table. So --tf replaces those above it, and --mode sees
  // it.
  table.include(TERAVOX_FIELD(display), display_options());
  Option& function =
      table.add("--tf", "FILE", "A transfer function, as JSON (default: from the noise)",
                read_function, written_function);
  function.load = load_function;
  function.names_a_file = true;
  table.add("--mode", TERAVOX_FIELD(mode),
            syntax::choice<RenderRequest::Mode>({{"mip", RenderRequest::MAXIMUM_COLOURED},
                                                 {"tf", RenderRequest::TRANSFER_FUNCTION}}),
            "Maximum intensity (default), or emission and absorption");
  table.add("--quality", TERAVOX_FIELD(quality), quality_syntax(),
            "A fast picture looks like the exact one, and may come from a reduced copy");
  table.add("--preview", TERAVOX_FIELD(preview), syntax::whole_number("K", 1, 1'000'000),
            "Every K-th row and channel only: quick, but dimmer, and it may miss a compact source");
  table.add("--compositor", TERAVOX_FIELD(compositor), compositor_syntax(),
            "How the clients' sub-frames merge. The picture is the same");
  table.add("--encoding", TERAVOX_FIELD(encoding),
            syntax::choice<RenderRequest::Encoding>(
                {{"raw", RenderRequest::RAW}, {"zstd", RenderRequest::ZSTD}}),
            "Of frames on the network; both are lossless (default: raw on loopback)");
  table.include(
      TERAVOX_FIELD(clip),
      clip_options("Show (value - centre) / sigma of the local noise, and nothing below T"));
  table.include(TERAVOX_FIELD(camera), camera_options());
  table.include(TERAVOX_FIELD(cube), masked_cube_options());
}

const OptionsRegistration render_options("render", add_render, "view.png");

}  // namespace
}  // namespace teravox
