#include "common/commands/syntax.hpp"

#include <fmt/ranges.h>

namespace teravox::syntax {
namespace {

template <class Number>
std::string listed(const std::vector<Number>& values) {
  return fmt::format("{}", fmt::join(values, ","));
}

}  // namespace

Syntax<bool> flag() {
  return {"", [](const std::string& /*nothing*/) { return true; },
          [](bool is_on) { return is_on ? std::optional<std::string>("") : std::nullopt; }};
}

Syntax<std::string> text(const char* placeholder) {
  return {placeholder, std::identity(), std::identity()};
}

Syntax<std::string> cube_name() {
  const auto read = [](const std::string& given) {
    std::string name = given.substr(given.starts_with('@') ? 1 : 0);
    if (name.starts_with('~'))
      throw usage_error(
          "a name that starts with ~ is temporary, and would end with this command; choose "
          "another");
    return name;
  };
  return {"NAME", read, std::identity()};
}

Syntax<double> number(const char* placeholder) {
  return {placeholder, read_number, [](double value) { return fmt::to_string(value); }};
}

Syntax<Index> whole_number(const char* placeholder, Index least, Index most) {
  return {placeholder, [=](const std::string& given) { return read_integer(given, least, most); },
          [](Index value) { return fmt::to_string(value); }};
}

Syntax<std::vector<double>> numbers(const char* placeholder, std::size_t count) {
  return {placeholder, [count](const std::string& given) { return read_numbers(given, count); },
          listed<double>};
}

Syntax<std::vector<Index>> counts() {
  const auto read = [](const std::string& given) {
    const Voxel three = read_counts(given);
    return std::vector{three.x, three.y, three.z};
  };
  return {"X,Y,Z", read, listed<Index>};
}

Syntax<wire::Quantity> quantity(const char* placeholder) {
  return {placeholder, read_quantity, written_quantity};
}

Syntax<std::vector<wire::Quantity>> quantities(const char* placeholder) {
  const auto read = [](const std::string& given) {
    const wire::Position all = read_position(given);
    return std::vector(all.coordinates().begin(), all.coordinates().end());
  };
  return {placeholder, read, [](const std::vector<wire::Quantity>& values) {
            wire::Position all;
            all.mutable_coordinates()->Assign(values.begin(), values.end());
            return written_position(all);
          }};
}

Syntax<wire::Position> position(const char* placeholder) {
  return {placeholder, read_position, written_position};
}

Syntax<std::vector<double>> beam() {
  const auto read = [](const std::string& text) {
    const wire::Position given = read_position(text);
    std::vector<double> degrees;
    for (const wire::Quantity& angle : given.coordinates()) {
      const bool is_bare_position_angle =
          degrees.size() == 2 && angle.unit() == wire::Quantity::VOXEL;
      if (given.coordinates_size() > 3 ||
          (angle.unit() != wire::Quantity::DEGREE && !is_bare_position_angle))
        throw usage_error("'" + text +
                          "' is not a beam such as 30arcsec or 30arcsec,20arcsec,45deg");
      degrees.push_back(angle.value());
    }
    if (degrees.size() == 1) degrees.push_back(degrees.front());
    degrees.resize(3);
    return degrees;
  };
  return {"MAJ[,MIN,PA]", read,
          [](const std::vector<double>& degrees) -> std::optional<std::string> {
            if (degrees.size() != 3) return std::nullopt;
            return fmt::format("{}deg,{}deg,{}deg", degrees[0], degrees[1], degrees[2]);
          }};
}

}  // namespace teravox::syntax
