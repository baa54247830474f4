#include "viewer/files/machine_file.hpp"

#include <fmt/format.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/formats/settings/json_file.hpp"

namespace teravox {

namespace {

constexpr const char* version_key = "teravox_machine";
constexpr int version = 1;

Machine machine_in(JsonTree tree) {
  if (!tree.is_object() || !tree.contains(version_key))
    throw Error("this is not a machine file; `teravox calibrate -o FILE` writes one");
  if (tree[version_key] != version)
    throw Error(fmt::format(
        "this Teravox reads version {} of machine files; upgrade it, or calibrate again", version));
  tree.erase(version_key);
  const auto take = [&tree](const std::string& name, JsonTree::value_t kind) {
    const bool is_text = kind == JsonTree::value_t::string;
    if (!tree.contains(name) || !(is_text ? tree[name].is_string() : tree[name].is_number()))
      throw Error(fmt::format("\"{}\" must be there, as {}", name, is_text ? "text" : "a number"));
    JsonTree value = tree[name];
    tree.erase(name);
    return value;
  };
  Machine machine{take("backend", JsonTree::value_t::string),
                  take("device", JsonTree::value_t::string)};
  machine.for_each_figure([&](const std::string& name, double& value) {
    value = take(name, JsonTree::value_t::number_float);
  });
  if (!tree.empty())
    throw Error("\"" + printable(tree.begin().key()) +
                "\" is not a figure of a machine; take it out");
  machine.check();
  return machine;
}

}  // namespace

Machine read_machine(const std::string& path) {
  try {
    return machine_in(read_json(path, "a machine file"));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
}

std::string machine_text(Machine machine) {
  JsonTree tree{{version_key, version}, {"backend", machine.backend}, {"device", machine.device}};
  machine.for_each_figure([&tree](const std::string& name, double value) {
    tree[name] = std::stod(fmt::format("{:.5g}", value));
  });
  return json_text(tree);
}

}  // namespace teravox
