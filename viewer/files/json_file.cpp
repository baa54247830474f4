#include "viewer/files/json_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

constexpr std::size_t largest_file_bytes = 4U << 20U;

/// Windows editors save UTF-16, with a mark that gives its byte order.
std::string narrowed(const std::string& bytes) {
  const bool is_big_endian = bytes.starts_with("\xfe\xff");
  if (!is_big_endian && !bytes.starts_with("\xff\xfe")) return bytes;
  return as_utf8(utf16_units(std::string_view(bytes).substr(2), is_big_endian));
}

void append_text(std::string& text, const JsonTree& tree, const std::string& indent) {
  if (!tree.is_structured() || tree.empty() || (tree.is_array() && tree.front().is_number())) {
    text += tree.dump();
    return;
  }
  text += tree.is_array() ? '[' : '{';
  for (const auto& [key, value] : tree.items()) {
    text += '\n' + indent + "  " + (tree.is_array() ? "" : JsonTree(key).dump() + ": ");
    append_text(text, value, indent + "  ");
    text += ',';
  }
  text.back() = '\n';
  text += indent + (tree.is_array() ? ']' : '}');
}

}  // namespace

JsonTree read_json(const std::string& path, const char* what) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(largest_file_bytes, '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  if (!file.is_open() || file.bad()) throw Error("cannot read the file: " + errno_text());
  if (!file.eof()) throw Error(fmt::format("the file is too large to be {}", what));

  return parse_json(bytes, what);
}

JsonTree parse_json(const std::string& bytes, const char* what) {
  // A key given twice would otherwise take its last value in silence.
  std::vector<std::set<std::string>> keys;
  const auto watch = [&keys, what](int depth, JsonTree::parse_event_t event,
                                   const JsonTree& parsed) {
    if (depth > 16) throw Error(fmt::format("the JSON is nested too deeply to be {}", what));
    if (event == JsonTree::parse_event_t::object_start) keys.emplace_back();
    if (event == JsonTree::parse_event_t::object_end) keys.pop_back();
    if (event == JsonTree::parse_event_t::key &&
        !keys.back().insert(parsed.get<std::string>()).second) {
      throw Error(
          fmt::format("the key {} is given twice in one object; remove one", parsed.dump()));
    }
    return true;
  };
  try {
    return JsonTree::parse(narrowed(bytes), watch, true, true);
  } catch (const JsonTree::exception& error) {
    const std::string_view cause = error.what();
    throw Error(fmt::format("not valid JSON: {}", cause.substr(cause.find("] ") + 2)));
  }
}

std::string json_text(const JsonTree& tree) {
  std::string text;
  try {
    append_text(text, tree, "");
  } catch (const JsonTree::type_error&) {
    throw Error("JSON cannot hold a name that is not UTF-8; rename the file");
  }
  return text + '\n';
}

}  // namespace teravox
