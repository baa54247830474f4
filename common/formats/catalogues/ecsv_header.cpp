#include "common/formats/catalogues/ecsv_header.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "common/base/text.hpp"
#include "common/formats/catalogues/column_roles.hpp"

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

}  // namespace

std::vector<std::string> read_ecsv_header(std::span<const std::string_view> lines,
                                          std::vector<Field>& fields) {
  std::vector<std::string> frames;
  if (lines.empty() || !lines[0].starts_with("# %ECSV")) return frames;
  // Each item of the list of columns starts with a dash, and its other lines are indented.
  std::vector<std::string> items;
  for (const std::string_view line : lines) {
    if (!line.starts_with("# ")) continue;
    if (items.empty() || !line.starts_with("#  ")) items.emplace_back();
    items.back() += line.substr(2);
    // A frame may lie at any depth, in a map of one line or of many.
    const std::size_t key = line.find(" frame: ");
    if (key == std::string_view::npos) continue;
    const std::string_view pair = line.substr(key, line.find_first_of(",}", key) - key);
    if (Entries entry = entries_in(std::string(pair)); !entry["frame"].empty())
      frames.push_back(entry["frame"]);
  }
  for (const std::string& item : items) {
    if (!item.starts_with("- ")) continue;
    Entries entries = entries_in(item);
    const std::optional<int> column = column_named(fields, entries["name"]);
    if (column && !entries["unit"].empty()) fields[*column].unit = entries["unit"];
  }
  return frames;
}

}  // namespace teravox
