#include "common/formats/catalogues/text_layout.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <cctype>
#include <functional>
#include "common/astro/sky_frames.hpp"
#include "common/base/text.hpp"
#include "common/formats/catalogues/column_roles.hpp"
#include "common/formats/catalogues/ecsv_header.hpp"

namespace teravox {
namespace {

constexpr std::array separators{'\t', ';', ',', '|', ' '};
constexpr std::size_t most_lines = 2000;
constexpr std::size_t most_candidates = 64;

bool has_digit(const std::string& text) {
  return text.find_first_of("0123456789") != std::string::npos;
}

bool is_unit_word(const std::string& text) { return angle_unit(text) || text == "pix"; }

/// Anywhere in a row, since sexagesimal positions show none. In "1,200" it may mark thousands.
bool has_decimal_comma(const TextLayout& layout, const Record& record) {
  const auto is_key = [&](int key) { return record.cells[key].find(',') != std::string::npos; };
  const auto is_sure = [](const std::string& cell) {
    return cell.find(',') != std::string::npos && cell.size() - cell.find(',') != 4 &&
           parse_decimal(cell);
  };
  return std::ranges::any_of(layout.keys, is_key) ||
         (layout.separator == ';' && std::ranges::any_of(record.cells, is_sure));
}

Record record_in(std::string_view line, char separator) {
  Record record;
  record.read(uncommented(line), separator);
  return record;
}

TextLayout header_in(std::string_view line, char separator) {
  TextLayout layout{.separator = separator, .fields = {}, .keys = {}};
  for (const std::string& name : record_in(line, separator).cells)
    layout.fields.push_back({as_utf8(name)});
  while (!layout.fields.empty() && layout.fields.back().name.empty()) layout.fields.pop_back();
  // Fewer columns could line up by chance.
  if (separator != ' ' || !is_comment(line) || layout.fields.size() < 5) return layout;
  for (std::size_t at = line.size() - uncommented(line).size(); at < line.size(); ++at) {
    const auto is_space = [&](std::size_t place) {
      return place == line.size() || is_empty_line(line.substr(place, 1));
    };
    if (!is_space(at) && is_space(at + 1)) layout.column_ends.push_back(at + 1);
  }
  if (layout.column_ends.size() != layout.fields.size()) layout.column_ends.clear();
  return layout;
}

bool read_aligned(std::string_view line, const std::vector<std::size_t>& ends, Record& record) {
  const std::string_view used = line.substr(0, line.find_last_not_of(" \r\n") + 1);
  // Only the last value may be missing, so that a row that is cut short is still noticed.
  if (used.size() > ends.back() || used.size() < ends[ends.size() - 2]) return false;
  record.cells.resize(ends.size());
  std::size_t start = is_comment(used) ? used.find('#') + 1 : 0;
  for (std::size_t column = 0; column < ends.size(); start = ends[column++]) {
    const std::string_view place =
        start < lesser(ends[column], used.size()) ? used.substr(start, ends[column] - start) : "";
    std::string_view value = trimmed(place);
    if (!value.empty() && (place.size() != ends[column] - start || place.back() == ' ' ||
                           (column > 0 && place.front() != ' ')))
      return false;
    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
      value = value.substr(1, value.size() - 2);
    if (value.find_first_of("\"\t") != std::string_view::npos) return false;
    record.cells[column] = value;
  }
  record.bytes = line.size();
  record.lines = 1;
  record.state = Record::State::whole;
  return true;
}

/// SExtractor names each column in a comment of its own: "#   3 ALPHA_J2000  Right ascension
/// [deg]". A column of several values takes as many numbers.
std::optional<TextLayout> sextractor_layout(Lines lines) {
  TextLayout layout{.separator = ' ', .fields = {}, .keys = {}};
  const auto extend_to = [&](Index count) {
    const Field last = layout.fields.back();
    for (int index = 1; std::ssize(layout.fields) < count; ++index)
      layout.fields.push_back({last.name + '_' + std::to_string(index), last.unit});
  };
  for (const std::string_view line : lines) {
    if (!is_comment(line) && !is_empty_line(line)) {
      if (layout.fields.size() < 2) return std::nullopt;
      const Record first = record_in(line, ' ');
      if (first.cells.empty() || !parse_decimal(first.cells.front())) return std::nullopt;
      extend_to(std::ssize(first.cells));
      return layout;
    }
    layout.data_start += line.size();
    ++layout.data_line;
    const std::string_view text = trimmed(uncommented(line));
    const std::size_t gap = lesser(text.size(), text.find_first_of(" \t"));
    const Index number = parse_integer(text.substr(0, gap)).value_or(0);
    const std::string_view rest = trimmed(text.substr(gap));
    const std::string name(rest.substr(0, rest.find_first_of(" \t")));
    if (number == 0 || name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0)
      continue;
    if (number <= std::ssize(layout.fields) || number > (layout.fields.empty() ? 1 : 10'000))
      return std::nullopt;
    if (!layout.fields.empty()) extend_to(number - 1);
    const std::size_t bracket = rest.ends_with(']') ? rest.rfind('[') : std::string_view::npos;
    layout.fields.push_back(
        {as_utf8(name), bracket == std::string_view::npos
                            ? ""
                            : as_utf8(rest.substr(bracket + 1, rest.size() - bracket - 2))});
  }
  return layout.fields.size() < 2 ? std::nullopt : std::optional(layout);
}

/// More than the first line if a quoted name has a line break in it.
Lines header_lines(Lines lines, char separator) {
  for (std::size_t count = 1;
       count <= lesser<std::size_t>(lines.size(), 30) && !is_comment(lines[0]); ++count) {
    const Record::State state =
        record_in({lines[0].begin(), lines[count - 1].end()}, separator).state;
    if (state != Record::State::open_quote)
      return lines.first(state == Record::State::whole ? count : 1);
  }
  return lines.first(1);
}

/// The units and frames that astropy's ECSV and VizieR declare in comments.
void read_declarations(Lines comments, std::vector<Field>& fields) {
  std::vector<std::string> frames = read_ecsv_header(comments, fields);
  for (const std::string_view line : comments) {
    if (line.starts_with("#Coosys")) {
      std::string frame(trimmed(line.substr(lesser(line.size() - 1, line.find(':')) + 1)));
      std::ranges::replace(frame, '\t', ' ');
      // A second year is the epoch of the positions.
      std::vector<std::string_view> words = split(frame, ' ');
      std::erase(words, "");
      if (words.size() > 2) frame = std::string(words[0]) + ' ' + std::string(words[1]);
      frames.push_back(frame);
    }
  }
  if (frames.empty() || std::ranges::any_of(frames, is_modern_equatorial)) return;
  const auto equatorial = std::ranges::find_if(frames, [](const std::string& frame) {
    return SkyFrame::parse(frame).value_or(SkyFrame{}).is_equatorial();
  });
  for (Field& field : fields) {
    if (field.frame.empty())
      field.frame = equatorial == frames.end() ? frames.front() : *equatorial;
  }
}

/// A line that names the key columns, and might be the header.
struct Candidate {
  TextLayout layout;
  std::size_t first_row = 0;   ///< The line after the header, its units and its rule.
  std::size_t first_data = 0;  ///< The first line that reads as data.
  bool is_followed_by_data = true;
};

Candidate follow(TextLayout layout, Lines lines, std::size_t header) {
  Candidate candidate{{}, header + 1, lines.size()};
  for (std::size_t index = header + 1; index < lines.size(); ++index) {
    if (is_empty_line(lines[index])) continue;
    Record record;
    layout.read(lines[index], record);
    const bool fits = layout.has_room_for(record);
    const auto all_keys = [&](auto test) {
      return fits &&
             std::ranges::all_of(layout.keys, [&](int key) { return test(record.cells[key]); });
    };
    const bool is_at_head = candidate.is_followed_by_data && candidate.first_data == lines.size();
    const bool has_no_units = all_keys([](const std::string& cell) { return cell == "-"; }) &&
                              std::ranges::all_of(record.cells, means_no_value);
    if (is_at_head && (has_no_units || (all_keys(std::not_fn(has_digit)) &&
                                        !all_keys(std::not_fn(is_unit_word))))) {
      for (std::size_t field = 0; field < layout.fields.size(); ++field)
        layout.fields[field].unit = means_no_value(record.cells[field]) ? "" : record.cells[field];
      candidate.first_row = index + 1;
    } else if (is_at_head &&
               lines[index].find_first_not_of("-=+|;, \t\r\n") == std::string_view::npos &&
               lines[index].find("---") != std::string_view::npos) {
      candidate.first_row = index + 1;
    } else if (is_comment(lines[index])) {
      continue;
    } else if (layout.is_data(record)) {
      candidate.first_data = lesser(candidate.first_data, index);
      layout.has_decimal_commas = layout.has_decimal_commas || has_decimal_comma(layout, record);
    } else if (is_at_head && !all_keys(means_no_value) &&
               record.state != Record::State::open_quote) {
      candidate.is_followed_by_data = false;
    }
  }
  candidate.layout = std::move(layout);
  return candidate;
}

/// A title can name the keys too, but data do not follow it. No data may be passed over.
std::optional<Candidate> best_candidate(Lines lines, std::span<const char> allowed,
                                        const KeyFinder& find_keys) {
  std::optional<Candidate> best;
  std::size_t tried = 0;
  for (std::size_t index = 0; index < (best ? best->first_data : lines.size()); ++index) {
    for (const char separator : allowed) {
      const Lines header = header_lines(lines.subspan(index), separator);
      TextLayout layout = header_in({header.front().begin(), header.back().end()}, separator);
      layout.keys = find_keys(layout.fields);
      if (layout.keys.empty() || ++tried > most_candidates) continue;
      Candidate candidate = follow(std::move(layout), lines, index + header.size() - 1);
      const bool is_good = candidate.is_followed_by_data;
      if (is_good && best && best->is_followed_by_data && is_comment(lines[index]) &&
          best->layout.keys != candidate.layout.keys)
        candidate.layout.rival_line = static_cast<Index>(best->first_row);
      if (is_good || !best ||
          (!best->is_followed_by_data && candidate.first_data < best->first_data))
        best = std::move(candidate);
      if (is_good && !is_comment(lines[index])) return best;
      if (is_good) break;
    }
  }
  return best;
}

/// The first of the lines with the most cells, for an error to list.
TextLayout likeliest_header(Lines lines) {
  while (!lines.empty() && is_comment(lines.front())) lines = lines.subspan(1);
  TextLayout widest;
  for (const char separator : separators) {
    for (const std::string_view line : lines.first(lesser<std::size_t>(lines.size(), 100))) {
      TextLayout layout = header_in(line, separator);
      if (!is_comment(line) && layout.fields.size() > widest.fields.size())
        widest = std::move(layout);
    }
    if (widest.fields.size() > 1) break;
  }
  return widest;
}

}  // namespace

std::string_view uncommented(std::string_view line) {
  return is_comment(line) ? line.substr(lesser(line.size(), line.find_first_not_of("# "))) : line;
}

void TextLayout::read(std::string_view text, Record& record) const {
  if (column_ends.empty() || !read_aligned(first_line(text), column_ends, record))
    record.read(uncommented(text), separator);
}

bool TextLayout::has_room_for(const Record& record) const {
  return record.cells.size() >= fields.size() &&
         std::all_of(record.cells.begin() + std::ssize(fields), record.cells.end(),
                     [](const std::string& cell) { return cell.empty(); });
}

bool TextLayout::is_data(const Record& record) const {
  const auto is_number = [&](int key) {
    const std::string& cell = record.cells[key];
    return has_digit(cell) && std::isalpha(static_cast<unsigned char>(cell.front())) == 0 &&
           cell.front() != '_';
  };
  return has_room_for(record) && std::ranges::any_of(keys, is_number);
}

std::vector<std::string_view> head_of(ByteStream& stream) {
  constexpr std::size_t longest_header = 16U << 20U;
  constexpr std::size_t most_comments = 200'000;
  constexpr std::size_t room = 1U << 19U;
  for (std::size_t wanted = room;; wanted *= 2) {
    const std::string_view text = stream.peek(wanted + room);
    std::vector<std::string_view> lines;
    std::size_t used = 0;
    std::size_t header_bytes = 0;
    for (std::size_t others = 0; used < text.size() && others < most_lines;
         used += lines.back().size()) {
      const std::string_view line = lines.emplace_back(first_line(text.substr(used)));
      const bool is_header = is_comment(line) || line.starts_with('\\') || is_empty_line(line);
      if (!is_header) ++others;
      if (others == 0) header_bytes = used;
      if (lines.size() > most_comments && others > 0) break;
      if (lines.size() > most_comments || header_bytes > longest_header)
        throw stream.error(
            "it starts with over 200,000 lines or 16 MiB of comments; shorten its header");
    }
    if (header_bytes <= wanted || text.size() < wanted + room) return lines;
  }
}

TextLayout find_layout(Lines lines, const KeyFinder& find_keys) {
  std::optional<TextLayout> numbered = sextractor_layout(lines);
  if (numbered) numbered->keys = find_keys(numbered->fields);
  if (numbered && !numbered->keys.empty()) return *numbered;

  // Spreadsheets may state the separator in a line of its own.
  const bool is_stated =
      !lines.empty() && lines[0].size() > 4 && upper_case(lines[0].substr(0, 4)) == "SEP=";
  const std::optional<Candidate> best = best_candidate(
      lines, is_stated ? std::span<const char>(&lines[0][4], 1) : separators, find_keys);
  if (!best && numbered) return *numbered;
  if (!best) return likeliest_header(lines);

  TextLayout layout = best->layout;
  read_declarations(lines.first(best->first_row), layout.fields);
  for (std::size_t index = 0; index < best->first_row; ++index)
    layout.data_start += lines[index].size();
  layout.data_line = static_cast<Index>(best->first_row) + 1;
  return layout;
}

}  // namespace teravox
