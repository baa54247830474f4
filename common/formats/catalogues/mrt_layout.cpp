// The "Byte-by-byte Description" that heads a machine-readable table.

#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/catalogues/fixed_width_table.hpp"

namespace teravox {
namespace {

std::string_view take_word(std::string_view& text, const char* ends = " \t") {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(ends));
  text = trimmed(text.substr(word.size()));
  return word;
}

/// An explanation names the frame in words, as in "Hour of right ascension (B1950)". A year that is
/// an epoch, as in "(ICRS) at Ep=2016.0" or "(J2015.5)", is no equinox.
std::string frame_in_explanation(std::string_view explanation) {
  std::string words = upper_case(explanation);
  std::ranges::replace_if(
      words, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, ' ');
  std::string system;
  std::string equinox;
  std::string_view label;
  for (std::string_view rest = words; !rest.empty();) {
    std::string_view word = take_word(rest);
    if (word.ends_with('.')) word.remove_suffix(1);
    if (is_among(word, {"ICRS", "FK4", "FK5"}) && system.empty()) system = word;
    if (word == "EQUINOX" || word == "EQ" || (is_among(word, {"EP", "EPOCH"}) && label.empty()))
      label = word;
    const double year =
        parse_number(word.substr(word.find_first_of("BJ") == 0 ? 1 : 0)).value_or(0);
    if (year < 1700 || year > 2100) continue;
    const bool is_usual = word.starts_with('B') || year == 2000 || year == 1950 || year == 1900 ||
                          year == 1875 || year == 1855;
    if (equinox.empty() &&
        (label.starts_with("EQ") || (is_usual && (label.empty() || word.starts_with('B')))))
      equinox = word;
    label = {};
  }
  return std::string(trimmed(system + ' ' + equinox));
}

/// Reads a line such as "  8- 9 I2  h  RAh  Hour of right ascension". Returns false for any other.
bool add_described_column(std::string_view line, FixedWidthLayout& layout,
                          std::vector<std::string>& explanations) {
  const std::optional<Index> first = parse_integer(take_word(line, " -"));
  std::optional<Index> last = first;
  if (line.starts_with('-')) last = parse_integer(take_word(line = line.substr(1)));
  const std::string_view form = take_word(line);
  const std::string_view unit = take_word(line);
  const std::string_view label = take_word(line);
  const std::size_t letter = form.find_first_not_of("0123456789");
  if (!first || !last || *first < 1 || *last < *first || *last > 1 << 18 || label.empty() ||
      form.find_first_of("AIFED") != letter || letter == std::string_view::npos ||
      !parse_number(form.substr(letter + 1)))
    return false;
  const Field::Kind kind = form[letter] == 'A' ? Field::Kind::text : Field::Kind::undeclared;
  layout.fields.push_back({as_utf8(label), unit == "---" ? "" : as_utf8(unit), "",
                           letter > 0 ? Field::Kind::array : kind});
  const std::size_t mark = line.find("?=");
  std::string_view null = mark == std::string_view::npos ? "" : line.substr(mark + 2);
  layout.places.push_back(
      {{*first - 1, *last}, std::string(null.starts_with(' ') ? "" : take_word(null))});
  explanations.emplace_back(line);
  return true;
}

}  // namespace

std::optional<FixedWidthLayout> mrt_layout(Lines lines, const ByteStream& stream) {
  const auto is_title = [](std::string_view line) {
    return lower_case(line.substr(0, 24)) == "byte-by-byte description";
  };
  auto line = std::ranges::find_if(lines, is_title);
  if (line == lines.end()) return std::nullopt;
  const auto pass_next_rule = [&] {
    line = std::find_if(line, lines.end(), is_rule);
    if (line != lines.end()) ++line;
  };
  pass_next_rule();
  pass_next_rule();
  FixedWidthLayout layout{.format = "machine-readable table"};
  std::vector<std::string> explanations;
  for (; line != lines.end() && !is_rule(*line); ++line) {
    if (!add_described_column(*line, layout, explanations) && !explanations.empty())
      explanations.back() += ' ' + std::string(trimmed(*line));
  }
  if (layout.fields.empty()) throw stream.error("its Byte-by-byte Description lists no columns");
  for (std::size_t column = 0; column < explanations.size(); ++column)
    layout.fields[column].frame = frame_in_explanation(explanations[column]);
  pass_next_rule();
  while (line != lines.end() &&
         (line->starts_with("Note ") || line->starts_with("Note:") || is_rule(*line)))
    pass_next_rule();
  if (std::any_of(line, lines.end(),
                  [&](std::string_view one) { return is_title(one) || one.starts_with("(End)"); }))
    throw stream.error(
        "this is a ReadMe, which describes other files; put one file's Byte-by-byte "
        "Description, with its lines of dashes, above that file's rows");
  layout.end_header(lines, static_cast<std::size_t>(line - lines.begin()));
  return layout;
}

}  // namespace teravox
