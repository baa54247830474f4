// Reads and formats JSON files that people may edit by hand.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace teravox {

using JsonTree = nlohmann::ordered_json;

inline constexpr std::size_t largest_json_bytes = 4U << 20U;

/// Accepts UTF-16 and comments, and refuses a key that is given twice. `what` names the kind of
/// file in errors, as in "a view". Errors do not include the path.
JsonTree read_json(const std::string& path, const char* what);

JsonTree parse_json(const std::string& bytes, const char* what);

/// Returns indented JSON, with each list of numbers on one line.
std::string json_text(const JsonTree& tree);

}  // namespace teravox
