#include <fmt/format.h>
#include <array>
#include <map>

#include "common/astro/sky_frames.hpp"
#include "common/base/text.hpp"
#include "common/formats/tables/table.hpp"

namespace teravox {
namespace {

std::string escaped(std::string_view text) {
  std::string xml;
  for (const char letter : as_utf8(text)) {
    if (std::string_view("&<>\"\t\n\r").find(letter) != std::string_view::npos) {
      xml += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      xml += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;  // XML has no form for these.
    }
  }
  return xml;
}

std::string attribute(const char* key, const std::string& value) {
  return value.empty() ? "" : fmt::format(" {}=\"{}\"", key, escaped(value));
}

/// Returns the attributes of a COOSYS, or "" for a frame that VOTable cannot name.
std::string coosys_of(const std::string& text) {
  constexpr std::array systems{"ICRS",     "eq_FK5",  "eq_FK4",       "",
                               "galactic", "ecl_FK5", "supergalactic"};
  const std::optional<SkyFrame> frame = text.empty() ? std::nullopt : SkyFrame::parse(text);
  if (!frame || frame->system == SkyFrame::System::fk4_no_e) return "";
  const auto year = [&](double value) {
    return value == 0 ? "" : fmt::format("{}{}", frame->is_besselian() ? 'B' : 'J', value);
  };
  return attribute("system", systems.at(static_cast<std::size_t>(frame->system))) +
         attribute("equinox", year(frame->equinox)) + attribute("epoch", year(frame->epoch));
}

}  // namespace

std::string votable_head(const Table& table, const std::string& name,
                         const std::string& description) {
  constexpr std::array types{"double", "float", "int", "long", "unicodeChar"};
  std::map<std::string, std::string> ids{{"", ""}};
  std::string systems;
  for (const Column& column : table) {
    const std::string coosys = coosys_of(column.frame);
    if (ids.emplace(coosys, fmt::format("frame{}", ids.size())).second)
      systems += "<COOSYS" + attribute("ID", ids[coosys]) + coosys + "/>\n";
  }
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<VOTABLE version=\"1.4\" xmlns=\"http://www.ivoa.net/xml/VOTable/v1.3\"><RESOURCE>\n"
      "{}<TABLE{}><DESCRIPTION>{}</DESCRIPTION>\n",
      systems, attribute("name", name), escaped(description));
  for (const Column& column : table) {
    xml += "<FIELD" + attribute("name", column.name) +
           attribute("datatype", types.at(static_cast<std::size_t>(column.type))) +
           attribute("arraysize", column.type == Column::Type::text ? "*" : "") +
           attribute("unit", column.unit) + attribute("ucd", column.ucd) +
           attribute("ref", ids[coosys_of(column.frame)]) + "/>\n";
  }
  return xml + "<DATA><TABLEDATA>\n";
}

std::string votable_rows(const Table& table) {
  std::string xml;
  for (Index row = 0; row < table.front().size(); ++row) {
    xml += "<TR>";
    for (const Column& column : table) {
      xml += "<TD>";
      if (column.texts.empty()) {
        column.append_number(xml, row);
      } else {
        xml += escaped(column.texts[row]);
      }
      xml += "</TD>";
    }
    xml += "</TR>\n";
  }
  return xml;
}

}  // namespace teravox
