#include "viewer/cli/json.hpp"

#include <nlohmann/json.hpp>

namespace teravox {

using Tree = nlohmann::ordered_json;

struct Json::Value {  // NOLINT(bugprone-exception-escape): the library's destructor may allocate.
  Tree tree;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(bool flag) : Json() { value_->tree = flag; }
Json::Json(double number) : Json() { value_->tree = number; }
Json::Json(Index number) : Json() { value_->tree = number; }
Json::Json(const std::string& text) : Json() { value_->tree = text; }
Json::Json(const Json& other) : Json() { value_->tree = other.value_->tree; }
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::object(std::initializer_list<std::pair<const char*, Json>> fields) {
  Json all;
  all.value_->tree = Tree::object();
  for (const auto& [key, value] : fields) all.set(key, value);
  return all;
}

Json Json::list() {
  Json all;
  all.value_->tree = Tree::array();
  return all;
}

void Json::set(const std::string& key, Json value) {
  value_->tree[key] = std::move(value.value_->tree);
}
void Json::add(Json element) { value_->tree.push_back(std::move(element.value_->tree)); }

std::string Json::dump() const {
  return value_->tree.dump(-1, ' ', false, Tree::error_handler_t::replace);
}

}  // namespace teravox
