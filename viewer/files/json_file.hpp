// JSON files as people bring them.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace teravox {

using JsonTree = nlohmann::ordered_json;

/// Takes UTF-16 and comments, and refuses a key that is given twice. `what` is "a view" or the
/// like. Errors do not name the file.
JsonTree read_json(const std::string& path, const char* what);

JsonTree parse_json(const std::string& bytes, const char* what);

/// Indented, with each list of numbers on one line.
std::string json_text(const JsonTree& tree);

}  // namespace teravox
