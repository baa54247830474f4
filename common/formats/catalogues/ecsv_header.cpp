#include "common/formats/catalogues/ecsv_header.hpp"

#include <yaml-cpp/yaml.h>

#include <fmt/format.h>
#include <algorithm>
#include <cstring>
#include <map>

#include "common/astro/sky_frames.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

using Entries = std::map<std::string, std::string>;

/// Adds the keys with plain values, of a map or of a list that holds one. Returns false for text
/// that is not YAML. Nothing deeper is read, so aliases cannot multiply the work.
bool add_entries(std::string_view yaml, Entries& entries) try {
  const YAML::Node top = YAML::Load(as_utf8(yaml));
  const YAML::Node map = top.IsSequence() && top.size() == 1 ? top[0] : top;
  for (auto entry = map.begin(); map.IsMap() && entry != map.end(); ++entry) {
    if (entry->second.IsScalar()) entries.emplace(entry->first.Scalar(), entry->second.Scalar());
  }
  return true;
} catch (const YAML::Exception&) {
  return false;
}

/// A spreadsheet may have added quotes and commas, or an editor a stray colon. Each pair is then
/// read by itself, so that the damage cannot hide a unit.
Entries entries_in(std::string yaml) {
  Entries entries;
  if (add_entries(yaml, entries)) return entries;
  std::ranges::replace_if(
      yaml, [](char letter) { return std::strchr("{},;\t", letter) != nullptr; }, '\n');
  std::erase(yaml, '"');
  for (const std::string_view pair : split(yaml, '\n')) add_entries(trimmed(pair), entries);
  return entries;
}

/// An ordered map is a list of maps with one key each. Returns a null node if the key is missing.
YAML::Node child(const YAML::Node& parent, const char* key) {
  if (parent.IsMap()) return parent[key] ? parent[key] : YAML::Node();
  for (std::size_t index = 0; parent.IsSequence() && index < parent.size(); ++index) {
    if (parent[index].IsMap() && parent[index][key]) return parent[index][key];
  }
  return {};
}

/// astropy stores a time as a Julian date in two parts.
std::string year_of(const YAML::Node& time, bool is_besselian) {
  if (!time.IsMap()) return time.Scalar();
  const double date = child(time, "jd1").as<double>() + child(time, "jd2").as<double>();
  const double year = is_besselian ? 1900 + (date - 2415020.31352) / 365.242198781
                                   : 2000 + (date - 2451545) / 365.25;
  return fmt::format("{}{:.4f}", is_besselian ? 'B' : 'J', year);
}

/// Returns the value of a key, at any depth, in a map of one line or of many.
std::string value_in_line(std::string_view line, const std::string& key) {
  const std::size_t at = line.find(key + ": ");
  if (at == std::string_view::npos || (line[at - 1] != ' ' && line[at - 1] != '{')) return "";
  return entries_in(std::string(line.substr(at, line.find_first_of(",}", at) - at)))[key];
}

}  // namespace

void read_sky_columns(const std::string& yaml, std::vector<Field>& fields) {
  constexpr const char* key = "__serialized_columns__";
  const std::size_t start = yaml.find("\nmeta:");
  // Parsed YAML takes a hundred times the memory of its text.
  if (start == std::string::npos || yaml.size() - start > 1U << 19U ||
      yaml.find(key) == std::string::npos)
    return;
  std::map<std::string, std::string> frames;
  try {
    const YAML::Node columns = child(child(YAML::Load(as_utf8(yaml.substr(start))), "meta"), key);
    for (auto entry = columns.begin(); columns.IsMap() && entry != columns.end(); ++entry) {
      const std::string system = child(entry->second, "frame").Scalar();
      const bool is_besselian = system.starts_with("fk4");
      if (!system.empty())
        frames[entry->first.Scalar()] = fmt::format(
            "{} {} epoch={}", system, year_of(child(entry->second, "equinox"), is_besselian),
            year_of(child(entry->second, "obstime"), is_besselian));
    }
  } catch (const YAML::Exception&) {
    return;
  }
  for (Field& field : fields) {
    const auto frame = frames.find(field.name.substr(0, field.name.rfind('.')));
    if (frame != frames.end()) field.frame = frame->second;
  }
}

std::vector<std::string> read_ecsv_header(std::span<const std::string_view> lines,
                                          std::vector<Field>& fields) {
  std::vector<std::string> frames;
  if (lines.empty() || !lines[0].starts_with("# %ECSV")) return frames;
  // Each item of the list of columns starts with a dash, and its other lines are indented.
  std::vector<std::string> items;
  std::string yaml;
  std::string equinox;
  for (const std::string_view line : lines) {
    if (!line.starts_with("# ")) continue;
    if (items.empty() || !line.starts_with("#  ")) items.emplace_back();
    items.back().append(line.substr(2, line.find_first_of("\r\n") - 2)) += '\n';
    yaml.append(line.substr(2, line.find_first_of("\r\n") - 2)) += '\n';
    if (const std::string frame = value_in_line(line, "frame"); !frame.empty())
      frames.push_back(frame);
    if (line.find("equinox: ") != std::string_view::npos) equinox = value_in_line(line, "equinox");
    // If the header is too damaged for read_sky_columns(), an unusual equinox must not be lost.
    if (line.find("equinox: !") != std::string_view::npos) equinox = "and an unknown equinox";
  }
  if (yaml.find("jd1: 2451545") != std::string::npos ||
      yaml.find("jd1: 2433282") != std::string::npos)
    equinox.clear();
  if (frames.empty() && SkyFrame::parse(equinox) && !equinox.empty()) frames.emplace_back();
  for (std::string& frame : frames) frame += equinox.empty() ? "" : ' ' + equinox;
  read_sky_columns(yaml, fields);
  std::map<std::string, std::size_t> columns;
  for (std::size_t column = 0; column < fields.size(); ++column)
    columns.emplace(fields[column].name, column);
  for (const std::string& item : items) {
    if (!item.starts_with("- ") || item.find("unit") == std::string::npos ||
        item.size() > 1U << 16U)
      continue;
    Entries entries = entries_in(item);
    const auto column = columns.find(entries["name"]);
    if (column != columns.end() && !entries["unit"].empty())
      fields[column->second].unit = entries["unit"];
  }
  return frames;
}

}  // namespace teravox
