#include "common/formats/settings/json_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "common/base/error.hpp"
#include "common/formats/settings/text_file.hpp"

namespace teravox {
namespace {

/// Checks the shape of JSON before a tree is built. The library's own hook for that takes quadratic
/// time, as does its adding of keys to one object.
class ShapeCheck final : public JsonTree::json_sax_t {
 public:
  explicit ShapeCheck(const char* what) : what_(what) {}

  bool start_object(std::size_t /*size*/) override {
    if (keys_.size() > 16)
      throw Error(fmt::format("the JSON is nested too deeply to be {}", what_));
    keys_.emplace_back();
    return true;
  }
  bool key(std::string& name) override {
    // A key given twice would otherwise take its last value in silence.
    if (!keys_.back().insert(name).second)
      throw Error(fmt::format("the key {} is given twice in one object; remove one",
                              JsonTree(name).dump()));
    if (keys_.back().size() > 1000)
      throw Error(fmt::format("an object has too many keys for {}", what_));
    return true;
  }
  bool end_object() override {
    keys_.pop_back();
    return true;
  }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_array() override { return end_object(); }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  /// Building the tree meets the same fault, and reports it.
  bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                   const JsonTree::exception& /*error*/) override {
    return false;
  }

 private:
  const char* what_;
  std::vector<std::set<std::string>> keys_;
};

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
  std::string bytes(largest_json_bytes, '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  if (!file.is_open() || file.bad()) throw Error("cannot read the file: " + errno_text());
  if (!file.eof()) throw Error(fmt::format("the file is too large to be {}", what));

  return parse_json(bytes, what);
}

JsonTree parse_json(const std::string& bytes, const char* what) {
  const std::string text = decoded_text(bytes);
  try {
    ShapeCheck check(what);
    JsonTree::sax_parse(text, &check, JsonTree::input_format_t::json, true, true);
    return JsonTree::parse(text, nullptr, true, true);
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
