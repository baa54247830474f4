#include "common/formats/cubes/aips_io.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"

namespace teravox {
namespace {

enum AipsType : std::uint8_t {
  aips_bool = 0,
  aips_char = 1,
  aips_byte = 2,
  aips_short = 3,
  aips_unsigned_short = 4,
  aips_int = 5,
  aips_unsigned = 6,
  aips_float = 7,
  aips_double = 8,
  aips_complex = 9,
  aips_double_complex = 10,
  aips_string = 11,
  aips_table = 12,
  aips_first_array = 13,
  aips_record = 25,
  aips_long = 29,
  aips_long_array = 30,
};

constexpr int deepest_aips_record = 16;
constexpr Index most_aips_fields = Index{1} << 20;
constexpr Index most_aips_axes = 32;

/// Returns nothing unless the type is that of an array.
std::optional<int> aips_element_type(int type) {
  if (type == aips_long_array) return aips_long;
  if (type < aips_first_array || type >= aips_record) return std::nullopt;
  return type - aips_first_array;
}

/// Reads nothing, and returns nothing, unless the type is that of a real number.
std::optional<double> read_aips_number(AipsObject& from, int type) {
  switch (type) {
    case aips_bool:
    case aips_char:
    case aips_byte:
      return from.number<std::uint8_t>();
    case aips_short:
      return from.number<std::int16_t>();
    case aips_unsigned_short:
      return from.number<std::uint16_t>();
    case aips_int:
      return from.number<std::int32_t>();
    case aips_unsigned:
      return from.number<std::uint32_t>();
    case aips_float:
      return from.number<float>();
    case aips_double:
      return from.number<double>();
    case aips_long:
      return static_cast<double>(from.number<std::int64_t>());
    default:
      return std::nullopt;
  }
}

void skip_aips_value(AipsObject& from, int type) {
  if (read_aips_number(from, type)) return;
  if (type == aips_string || type == aips_table) {
    from.text();
  } else if (type == aips_complex || type == aips_double_complex) {
    from.take(type == aips_complex ? 8 : 16);
  } else if (type == aips_record || aips_element_type(type)) {
    from.object();
  } else {
    throw from.damage(fmt::format("a keyword has the unknown type {}", type));
  }
}

}  // namespace

AipsObject AipsObject::of_file(std::string_view bytes, std::string_view name) {
  AipsObject file(bytes, name);
  if (!bytes.starts_with("\xbe\xbe\xbe\xbe")) throw file.damage("it does not start as CASA's do");
  file.take(4);
  return file.object();
}

Error AipsObject::damage(const std::string& cause) const {
  return Error(fmt::format("{}: the file is damaged: {}; copy the image again", name_, cause));
}

std::string_view AipsObject::take(Index bytes) {
  if (bytes < 0 || bytes > std::ssize(rest_)) throw damage("it is shorter than its content claims");
  const std::string_view taken = rest_.substr(0, bytes);
  rest_.remove_prefix(taken.size());
  return taken;
}

Index AipsObject::count(bool is_wide) {
  const Index value = is_wide ? number<std::int64_t>() : number<std::uint32_t>();
  if (value < 0 || value > Index{1} << 56) throw damage(fmt::format("it has a count of {}", value));
  return value;
}

AipsObject AipsObject::object(std::string_view kind) {
  // The length counts its own four bytes.
  AipsObject inner(take(count() - 4), name_);
  inner.type_ = inner.text();
  inner.version_ = inner.count();
  if (!inner.type_.ends_with(kind))
    throw damage(fmt::format("it has a '{}' where a {} belongs",
                             printable(as_utf8(inner.type_.substr(0, 40))), kind));
  return inner;
}

std::vector<Index> AipsObject::shape() {
  AipsObject position = object("IPosition");
  const Index axes = position.count();
  if (axes > most_aips_axes) throw damage(fmt::format("a shape has {} axes", axes));
  std::vector<Index> lengths(static_cast<std::size_t>(axes));
  for (Index& length : lengths)
    length =
        position.version() > 1 ? position.number<std::int64_t>() : position.number<std::int32_t>();
  return lengths;
}

AipsRecord::AipsRecord(AipsObject object) : whole_(object) {
  const AipsObject description = object.object("RecordDesc");
  object.count();  // This says whether fields may be added.
  fields_ = read_fields(description, object, 0);
}

AipsRecord::AipsRecord(AipsObject description, AipsObject values)
    : whole_(values), fields_(read_fields(description, values, 0)) {}

AipsRecord::Fields AipsRecord::read_fields(AipsObject description, AipsObject& values, int depth) {
  const Index count = description.count();
  if (depth > deepest_aips_record || count > most_aips_fields)
    throw values.damage(fmt::format("a record is over {} deep, or has over {} keywords",
                                    deepest_aips_record, most_aips_fields));
  Fields fields;
  for (Index index = 0; index < count; ++index) {
    const std::string_view name = description.text();
    Field field{description.number<std::int32_t>(), values};
    if (field.type == aips_record) {
      const AipsObject inner = description.object("RecordDesc");
      if (AipsObject(inner).count() > 0) field.description = inner;
    } else if (field.type == aips_table) {
      description.text();
    } else if (aips_element_type(field.type)) {
      description.shape();
    }
    if (description.version() > 1) description.text();  // This is a comment.
    if (field.description) {
      read_fields(*field.description, values, depth + 1);
    } else {
      skip_aips_value(values, field.type);
    }
    fields.emplace(name, field);
  }
  return fields;
}

std::vector<std::string> AipsRecord::names() const {
  std::vector<std::string> names;
  names.reserve(fields_.size());
  for (const auto& [name, field] : fields_) names.emplace_back(name);
  return names;
}

const AipsRecord::Field& AipsRecord::field(std::string_view name) const {
  const auto found = fields_.find(name);
  if (found == fields_.end()) throw damage(fmt::format("it lacks the keyword {}", printable(name)));
  return found->second;
}

AipsRecord AipsRecord::record(std::string_view name) const {
  Field own = field(name);
  if (own.type != aips_record) throw damage(fmt::format("{} is not a record", printable(name)));
  return own.description ? AipsRecord(*own.description, own.value)
                         : AipsRecord(own.value.object("Record"));
}

bool AipsRecord::is_number(std::string_view name) const {
  Field own = field(name);
  return read_aips_number(own.value, own.type).has_value();
}

double AipsRecord::number(std::string_view name, std::optional<double> fallback) const {
  if (fallback && !has(name)) return *fallback;
  Field own = field(name);
  if (const auto value = read_aips_number(own.value, own.type)) return *value;
  throw damage(fmt::format("{} is not a number", name));
}

bool AipsRecord::is_text(std::string_view name) const {
  return field(name).type == aips_string || field(name).type == aips_table;
}

std::string AipsRecord::text(std::string_view name) const {
  if (!has(name)) return "";
  if (!is_text(name)) throw damage(fmt::format("{} is not text", name));
  const std::string_view all = AipsObject(field(name).value).text();
  return std::string(all.substr(0, all.find('\0')));
}

std::pair<AipsObject, Index> AipsRecord::array(std::string_view name, std::size_t least) const {
  Field own = field(name);
  if (!aips_element_type(own.type)) throw damage(fmt::format("{} is not an array", name));
  AipsObject array = own.value.object();
  // Before version 3, each axis has an origin as well as a length.
  const Index axes = array.count();
  array.take(axes * (array.version() < 3 ? 8 : 4));
  const Index count = array.count();
  if (count < static_cast<Index>(least) || count > Index{1} << 24)
    throw damage(fmt::format("{} has {} elements", name, count));
  return {array, count};
}

std::vector<double> AipsRecord::numbers(std::string_view name, std::size_t least) const {
  auto [elements, count] = array(name, least);
  const int type = aips_element_type(field(name).type).value_or(aips_bool);
  std::vector<double> values;
  while (std::ssize(values) < count) {
    const std::optional<double> value = read_aips_number(elements, type);
    if (!value || type == aips_bool) throw damage(fmt::format("{} does not hold numbers", name));
    values.push_back(*value);
  }
  return values;
}

std::vector<std::string> AipsRecord::texts(std::string_view name, std::size_t least) const {
  auto [elements, count] = array(name, least);
  if (aips_element_type(field(name).type) != aips_string || count > most_aips_fields)
    throw damage(fmt::format("{} does not hold a few texts", name));
  std::vector<std::string> values;
  while (std::ssize(values) < count) values.emplace_back(elements.text());
  return values;
}

}  // namespace teravox
