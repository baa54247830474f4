// The header of an IPAC table: keywords after backslashes, and then up to four lines between bars,
// with each column's name, type, unit and null.

#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/catalogues/fixed_width_table.hpp"

namespace teravox {
namespace {

/// Returns the frame that keywords such as \EQUINOX = 'B1950' give.
std::string ipac_frame(Lines keywords) {
  std::string frame;
  for (const std::string_view line : keywords) {
    const std::size_t equals = line.find('=');
    if (!line.starts_with('\\') || equals == std::string_view::npos ||
        !is_among(upper_case(trimmed(line.substr(1, equals - 1))),
                  {"EQUINOX", "RADESYS", "RADECSYS"}))
      continue;
    std::string value(line.substr(equals + 1, line.find('/', equals) - equals - 1));
    std::erase_if(value, [](char letter) { return letter == '\'' || letter == '"'; });
    frame += std::string(trimmed(value)) + ' ';
  }
  return frame;
}

std::string_view without_padding(std::string_view cell) {
  // Old tables pad their names with dashes.
  const std::size_t first = lesser(cell.size(), cell.find_first_not_of("- "));
  return cell.substr(first, cell.find_last_not_of("- ") + 1 - first);
}

}  // namespace

std::optional<FixedWidthLayout> ipac_layout(Lines lines) {
  const auto is_barred = [](std::string_view line) { return line.starts_with('|'); };
  const auto first = std::ranges::find_if_not(
      lines, [](std::string_view line) { return line.starts_with('\\') || is_empty_line(line); });
  const auto last = std::find_if_not(first, lines.end(), is_barred);
  const auto row = std::find_if_not(last, lines.end(), is_empty_line);
  // In other tables between bars, the rows have bars too.
  const bool has_plain_rows = row == lines.end() ? !lines.empty() && lines.front().starts_with('\\')
                                                 : row->starts_with(' ') && !is_rule(*row);
  if (first == last || last - first > 4 || !has_plain_rows) return std::nullopt;

  FixedWidthLayout layout{.format = "IPAC table", .has_gaps = true};
  const std::string frame = ipac_frame({lines.begin(), first});
  std::vector<std::string> texts(4);
  std::transform(first, last, texts.begin(),
                 [](std::string_view line) { return as_utf8(trimmed(line)); });
  std::vector<std::vector<std::string_view>> cells(texts.size());
  std::ranges::transform(texts, cells.begin(),
                         [](const std::string& text) { return split(text, '|'); });
  Index place = 0;
  for (std::size_t column = 1; column + 1 < cells[0].size(); ++column) {
    const auto cell = [&](std::size_t line) {
      return column < cells[line].size() ? cells[line][column] : "";
    };
    const Index width =
        std::ranges::count_if(cell(0), [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
    const bool is_text = trimmed(cell(1)).starts_with('c') || trimmed(cell(1)) == "date";
    layout.fields.push_back({std::string(without_padding(cell(0))),
                             std::string(without_padding(cell(2))), "",
                             is_text ? Field::Kind::text : Field::Kind::undeclared, frame});
    layout.places.push_back({{place + 1, place + 1 + width}, std::string(trimmed(cell(3)))});
    place += 1 + width;
  }
  if (layout.fields.empty()) return std::nullopt;
  layout.end_header(lines, static_cast<std::size_t>(last - lines.begin()));
  return layout;
}

}  // namespace teravox
