// A syntax says how one kind of option value is read from text and written as text.
#pragma once

#include "common/commands/quantities.hpp"
#include "common/options/options.hpp"

namespace teravox {

template <class Value>
struct Syntax {
  std::string placeholder;
  std::function<Value(const std::string&)> read;  ///< Throws a usage Error for what it cannot read.
  /// Returns text that reads back as the same value, or nothing if no text stands for the value.
  std::function<std::optional<std::string>(const Value&)> write;
};

namespace syntax {

Syntax<bool> flag();
Syntax<std::string> text(const char* placeholder);
/// Accepts the name of a derived cube, with or without its @.
Syntax<std::string> cube_name();
Syntax<double> number(const char* placeholder);
Syntax<Index> whole_number(const char* placeholder, Index least, Index most);
/// Accepts `count` numbers separated by commas. A count of 0 allows any number of them.
Syntax<std::vector<double>> numbers(const char* placeholder, std::size_t count);
/// Accepts three positive whole numbers, such as a shape.
Syntax<std::vector<Index>> counts();
Syntax<wire::Quantity> quantity(const char* placeholder);
Syntax<std::vector<wire::Quantity>> quantities(const char* placeholder);
Syntax<wire::Position> position(const char* placeholder);
/// Gives the major and minor axes and the position angle, in degrees.
Syntax<std::vector<double>> beam();

template <class Value>
Syntax<Value> choice(const Options::Choices<Value>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& one : choices) words.push_back(one.first);
  return {choice_placeholder(words),
          [=](const std::string& given) { return choices[read_choice(given, words)].second; },
          [=](const Value& value) -> std::optional<std::string> {
            for (const auto& [word, meaning] : choices) {
              if (meaning == value) return word;
            }
            return std::nullopt;
          }};
}

}  // namespace syntax
}  // namespace teravox
