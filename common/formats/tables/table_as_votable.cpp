#include <fmt/format.h>
#include <array>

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

}  // namespace

std::string votable_head(const Table& table, const std::string& name,
                         const std::string& description) {
  constexpr std::array types{"double", "float", "int", "long", "unicodeChar"};
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<VOTABLE version=\"1.4\" xmlns=\"http://www.ivoa.net/xml/VOTable/v1.3\"><RESOURCE>\n"
      "<TABLE{}><DESCRIPTION>{}</DESCRIPTION>\n",
      attribute("name", name), escaped(description));
  for (const Column& column : table) {
    xml += "<FIELD" + attribute("name", column.name) +
           attribute("datatype", types.at(static_cast<std::size_t>(column.type))) +
           attribute("arraysize", column.type == Column::Type::text ? "*" : "") +
           attribute("unit", column.unit) + attribute("ucd", column.ucd) + "/>\n";
  }
  return xml + "<DATA><TABLEDATA>\n";
}

std::string votable_rows(const Table& table) {
  std::string xml;
  for (Index row = 0; row < table.front().size(); ++row) {
    xml += "<TR>";
    for (const Column& column : table) xml += "<TD>" + escaped(column.text_at(row)) + "</TD>";
    xml += "</TR>\n";
  }
  return xml;
}

}  // namespace teravox
