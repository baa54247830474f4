// A JSON value to print. It hides nlohmann's library, whose header would slow the build.
#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>

#include "common/base/host_device.hpp"

namespace teravox {

/// Numbers are printed exactly, except that NaN and infinities become null. Keys keep their order.
class Json {
 public:
  // NOLINTBEGIN(google-explicit-constructor): values should read as themselves.
  Json();  ///< Makes a JSON null.
  Json(bool flag);
  Json(double number);
  Json(Index number);
  Json(std::integral auto number) : Json(static_cast<Index>(number)) {}
  Json(const std::string& text);
  Json(const char* text) : Json(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object(std::initializer_list<std::pair<const char*, Json>> fields = {});
  static Json list();
  static Json list(const auto& values) {
    Json all = list();
    for (const auto& value : values) all.add(value);
    return all;
  }
  static Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

  void set(const std::string& key, Json value);
  void add(Json element);

  [[nodiscard]] std::string dump() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace teravox
