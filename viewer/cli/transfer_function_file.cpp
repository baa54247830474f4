#include "viewer/cli/transfer_function_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

using Tree = nlohmann::json;

constexpr std::size_t largest_file_bytes = 4U << 20U;

/// Windows editors save UTF-16. All that matters here is ASCII, so the rest may be dropped.
std::string narrowed(const std::string& bytes) {
  const bool little = bytes.starts_with("\xff\xfe");
  if (!little && !bytes.starts_with("\xfe\xff")) return bytes;
  std::string text;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const char low = bytes[little ? at : at + 1];
    text += bytes[little ? at + 1 : at] == 0 && static_cast<unsigned char>(low) < 0x80 ? low : '?';
  }
  return text;
}

Tree parse_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(largest_file_bytes, '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  if (!file.is_open() || file.bad()) throw Error("cannot read the file: " + errno_text());
  if (!file.eof()) throw Error("the file is too large to be a transfer function");

  // A key given twice would otherwise take its last value in silence.
  std::vector<std::set<std::string>> keys;
  const auto watch = [&keys](int depth, Tree::parse_event_t event, const Tree& parsed) {
    if (depth > 16) throw Error("the JSON is nested too deeply to be a transfer function");
    if (event == Tree::parse_event_t::object_start) keys.emplace_back();
    if (event == Tree::parse_event_t::object_end) keys.pop_back();
    if (event == Tree::parse_event_t::key &&
        !keys.back().insert(parsed.get<std::string>()).second) {
      throw Error(
          fmt::format("the key {} is given twice in one object; remove one", parsed.dump()));
    }
    return true;
  };
  try {
    return Tree::parse(narrowed(bytes), watch, true, true);
  } catch (const Tree::exception& error) {
    const std::string_view cause = error.what();
    throw Error(fmt::format("not valid JSON: {}", cause.substr(cause.find("] ") + 2)));
  }
}

TransferPoint point_in(const Tree& point, std::size_t number) {
  const auto number_in = [&](const Tree& value, const char* what) {
    if (!value.is_number())
      throw Error(fmt::format("point {} needs {}, without quotes", number, what));
    return value.get<double>();
  };
  const auto field = [&](const char* key) { return point.contains(key) ? point[key] : Tree(); };
  const Tree colour = point.contains("color") ? field("color") : field("colour");
  TransferPoint read{number_in(field("value"), "a number as its \"value\""),
                     {},
                     number_in(field("opacity"), "a number as its \"opacity\"")};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    read.colour[channel] =
        number_in(colour.is_array() && colour.size() == 3 ? colour[channel] : Tree(),
                  "three numbers as its \"color\"");
  }
  return read;
}

}  // namespace

TransferFunction read_transfer_function(const std::string& path) {
  try {
    const Tree tree = parse_file(path);
    if (!tree.contains("points") || !tree["points"].is_array()) {
      throw Error(
          R"(a transfer function looks like {"points": [{"value": 0, "color": [1, 0, 0], "opacity": 0.1}, ...]})");
    }
    TransferFunction function;
    for (const Tree& point : tree["points"]) {
      function.push_back(point_in(point, function.size() + 1));
      check_transfer_point(function.back(), function.size());
    }
    std::ranges::stable_sort(function, {}, &TransferPoint::value);
    check_transfer_function(function);
    return function;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace teravox
