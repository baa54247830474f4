// Reads and writes {"points": [{"value": v, "color": [r, g, b], "opacity": a}, ...]}.
#pragma once

#include <string>

#include "common/formats/settings/json_file.hpp"
#include "common/rendering/transfer_function.hpp"

namespace teravox {

/// The points come back in ascending order. Errors name the file, the point and the cause.
TransferFunction read_transfer_function(const std::string& path);
TransferFunction parse_transfer_function(const std::string& bytes);

std::string transfer_function_text(const TransferFunction& function);

/// These two convert only the list of points, for use within another JSON file.
TransferFunction points_in_tree(const JsonTree& list);
JsonTree tree_of_points(const TransferFunction& function);

}  // namespace teravox
