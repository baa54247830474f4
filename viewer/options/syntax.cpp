#include "viewer/options/syntax.hpp"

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
  return {"NAME",
          [](const std::string& name) { return name.substr(name.starts_with('@') ? 1 : 0); },
          std::identity()};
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

}  // namespace teravox::syntax
