#include "common/formats/settings/transfer_function_file.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "common/base/error.hpp"
#include "common/formats/settings/json_file.hpp"

namespace teravox {
namespace {

TransferPoint point_in(const JsonTree& point, std::size_t number) {
  const auto number_in = [&](const JsonTree& value, const char* what) {
    if (!value.is_number())
      throw Error(fmt::format("point {} needs {}, without quotes", number, what));
    return value.get<double>();
  };
  const auto field = [&](const char* key) { return point.contains(key) ? point[key] : JsonTree(); };
  const JsonTree colour = point.contains("color") ? field("color") : field("colour");
  TransferPoint read{number_in(field("value"), "a number as its \"value\""),
                     {},
                     number_in(field("opacity"), "a number as its \"opacity\"")};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    read.colour[channel] =
        number_in(colour.is_array() && colour.size() == 3 ? colour[channel] : JsonTree(),
                  "three numbers as its \"color\"");
  }
  return read;
}

TransferFunction function_in_file(const JsonTree& tree) {
  if (!tree.contains("points") || !tree["points"].is_array()) {
    throw Error(
        R"(a transfer function looks like {"points": [{"value": 0, "color": [1, 0, 0], "opacity": 0.1}, ...]})");
  }
  return points_in_tree(tree["points"]);
}

}  // namespace

TransferFunction points_in_tree(const JsonTree& list) {
  TransferFunction function;
  for (const JsonTree& point : list) {
    function.push_back(point_in(point, function.size() + 1));
    check_transfer_point(function.back(), function.size());
  }
  std::ranges::stable_sort(function, {}, &TransferPoint::value);
  check_transfer_function(function);
  return function;
}

JsonTree tree_of_points(const TransferFunction& function) {
  JsonTree list = JsonTree::array();
  for (const TransferPoint& point : function)
    list.push_back({{"value", point.value}, {"color", point.colour}, {"opacity", point.opacity}});
  return list;
}

TransferFunction read_transfer_function(const std::string& path) {
  try {
    return function_in_file(read_json(path, "a transfer function"));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

TransferFunction parse_transfer_function(const std::string& bytes) {
  return function_in_file(parse_json(bytes, "a transfer function"));
}

std::string transfer_function_text(const TransferFunction& function) {
  return json_text({{"points", tree_of_points(function)}});
}

}  // namespace teravox
