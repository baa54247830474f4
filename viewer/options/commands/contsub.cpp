// The options of contsub.

#include "common/base/text.hpp"
#include "common/protocol/operations/contsub.pb.h"
#include "viewer/options/shared_options.hpp"

namespace teravox {
namespace {

Syntax<wire::ContsubRequest::Ranges> excluded_syntax() {
  using Ranges = wire::ContsubRequest::Ranges;
  const auto read = [](const std::string& text) {
    Ranges excluded;
    if (lower_case(text) == "none") return excluded;
    for (const std::string_view range : split(text, ','))
      *excluded.add_ranges() = read_bounds(range);
    return excluded;
  };
  return {"LO:HI,...|none", read, [](const Ranges& excluded) {
            std::string text;
            for (const wire::Bounds& bounds : excluded.ranges())
              text += (text.empty() ? "" : ",") + written_bounds(bounds);
            return text.empty() ? "none" : text;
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
