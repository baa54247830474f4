// The options of contsub.

#include "common/base/text.hpp"
#include "common/commands/shared_options.hpp"
#include "common/protocol/operations/contsub.pb.h"

namespace teravox {
namespace {

Syntax<wire::ContsubRequest::Ranges> excluded_syntax() {
  using Ranges = wire::ContsubRequest::Ranges;
  const Syntax<std::vector<wire::Bounds>> list = ranges_syntax("LO:HI,...|none");
  const auto read = [list](const std::string& text) {
    Ranges excluded;
    if (lower_case(text) == "none") return excluded;
    for (const wire::Bounds& bounds : list.read(text)) *excluded.add_ranges() = bounds;
    return excluded;
  };
  return {
      list.placeholder, read, [list](const Ranges& excluded) {
        return list.write({excluded.ranges().begin(), excluded.ranges().end()}).value_or("none");
      }};
}

void add_contsub(OptionTable<wire::ContsubRequest>& table) {
  table.add("--order", TERAVOX_FIELD(order), syntax::whole_number("N", 0, 5),
            "Of the polynomial, from 0 to 5 (default 1)");
  table.add(
      "--exclude", TERAVOX_FIELD(exclude), excluded_syntax(),
      "The channels to leave out of the fit, as in --box (default: each spectrum's own lines)");
  add_derived_cube_options(table);
}

const OptionsRegistration contsub_options("contsub", add_contsub);

}  // namespace
}  // namespace teravox
