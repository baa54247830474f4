// The options of convert.

#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/convert.pb.h"

namespace teravox {
namespace {

void add_convert(OptionTable<wire::ConvertRequest>& table) {
  Options::Choices<std::string> units;
  for (const char* unit : {"K", "Jy/beam", "mJy/beam", "Jy/pixel", "MJy/sr"})
    units.emplace_back(unit, unit);
  Syntax<std::string> unit = syntax::choice(units);
  // Choices are read in any case, but a megajansky must not pass for a millijansky.
  unit.read = [read = unit.read](const std::string& text) {
    std::string meant = read(text);
    if (text.find("Jy") == 1 && text[0] != meant[0])
      throw usage_error("'" + text + "' is not offered, and is not the same as " + meant);
    return meant;
  };
  table.add("--to", TERAVOX_FIELD(unit), unit, "The new unit").needed("as in --to K");
  add_derived_cube_options(table);
}

const OptionsRegistration convert_options("convert", add_convert);

}  // namespace
}  // namespace teravox
