// AipsIO, the stream of nested objects in which CASA describes a table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.hpp"
#include "common/base/host_device.hpp"
#include "common/formats/cubes/big_endian.hpp"

namespace teravox {

/// Reads the content of one object. It only views the bytes and the name, which must outlive it.
/// Every read throws if it would pass the object's end.
class AipsObject {
 public:
  /// Returns the object that a whole file holds. `name` is what errors call the file.
  static AipsObject of_file(std::string_view bytes, std::string_view name);

  [[nodiscard]] std::string_view type() const { return type_; }
  [[nodiscard]] Index version() const { return version_; }

  template <class Number>
  Number number() {
    return big_endian_at<Number>(take(sizeof(Number)));
  }
  /// Reads a count of 32 bits, or of 64.
  Index count(bool is_wide = false);
  bool flag() { return number<char>() != 0; }
  std::string_view text() { return take(count()); }
  /// Reads an IPosition.
  std::vector<Index> shape();
  /// Reads the next object, whose type must end with `kind`.
  AipsObject object(std::string_view kind = "");
  std::string_view take(Index bytes);

  [[nodiscard]] Error damage(const std::string& cause) const;

 private:
  AipsObject(std::string_view bytes, std::string_view name) : rest_(bytes), name_(name) {}

  std::string_view rest_;
  std::string_view name_;
  std::string_view type_;
  Index version_ = 0;
};

/// A set of keywords. An array or a record in it is parsed only when it is asked for.
class AipsRecord {
 public:
  /// Takes an object of the type Record or TableRecord.
  explicit AipsRecord(AipsObject object);

  [[nodiscard]] bool has(std::string_view name) const { return fields_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;

  // These throw if the field has another type. Without a fallback, they also throw if it is
  // missing.
  [[nodiscard]] AipsRecord record(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name, std::optional<double> fallback = {}) const;
  /// A table counts as the text of its path. A missing field gives "".
  [[nodiscard]] std::string text(std::string_view name) const;
  /// These throw unless the array has at least `least` elements.
  [[nodiscard]] std::vector<double> numbers(std::string_view name, std::size_t least = 0) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name, std::size_t least = 0) const;

  [[nodiscard]] bool is_text(std::string_view name) const;
  [[nodiscard]] bool is_number(std::string_view name) const;
  [[nodiscard]] Error damage(const std::string& cause) const { return whole_.damage(cause); }

 private:
  struct Field {
    int type;
    AipsObject value;  ///< This is about to read the value.
    /// A record whose fields are fixed has their description here, and only values in `value`.
    std::optional<AipsObject> description = {};
  };
  using Fields = std::map<std::string_view, Field, std::less<>>;

  AipsRecord(AipsObject description, AipsObject values);
  static Fields read_fields(AipsObject description, AipsObject& values, int depth);
  [[nodiscard]] const Field& field(std::string_view name) const;
  /// Returns an array that is about to read its first element, and the number of those.
  [[nodiscard]] std::pair<AipsObject, Index> array(std::string_view name, std::size_t least) const;

  AipsObject whole_;
  Fields fields_;
};

}  // namespace teravox
