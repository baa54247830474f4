#include "common/commands/option_table.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace teravox {
namespace {

/// Tables are made on first use, because messages cannot be while the program is starting.
std::vector<std::function<OptionList()>>& table_makers() {
  static std::vector<std::function<OptionList()>> makers;
  return makers;
}

}  // namespace

void OptionsRegistration::add(std::function<OptionList()> make) {
  table_makers().push_back(std::move(make));
}

const std::vector<OptionList>& option_tables() {
  static const std::vector<OptionList> tables = [] {
    std::vector<OptionList> made;
    for (const auto& make : table_makers()) made.push_back(make());
    return made;
  }();
  return tables;
}

const OptionList& option_table_for(const Option::Message& request) {
  for (const OptionList& table : option_tables()) {
    const Option::Message& own = *table.defaults;
    if (typeid(own) == typeid(request)) return table;
  }
  throw Error("internal error: no command makes a " + std::string(request.GetTypeName()));
}

void OptionList::declare(Options& target, Option::Message& request, GivenOptions* given) const {
  request.CheckTypeAndMergeFrom(*defaults);
  for (const Option& option : options) {
    const auto take = [&request, given, name = option.name, load = option.load,
                       parse = option.parse](const std::string& text) {
      parse(request, load ? load(text) : text);
      if (given != nullptr) given->insert(name);
    };
    target.heading(option.heading);
    if (option.placeholder.empty()) {
      target.flag(option.name, [take] { take(""); }, option.help);
    } else if (option.is_repeated) {
      target.repeated(option.name, option.placeholder, option.help, take);
    } else {
      target.value(option.name, option.placeholder, option.help, take);
    }
  }
}

void OptionList::check(const GivenOptions& given) const {
  for (const Option& option : options) {
    if (!option.needed_for.empty() && !given.contains(option.name))
      throw usage_error(option.name + " is needed, " + option.needed_for);
  }
  for (const Rule& rule : rules) {
    if (given.contains(rule.option) && given.contains(rule.other) != rule.needs_other)
      throw usage_error(rule.message);
  }
}

std::string OptionList::line_for(const Option::Message& request) const {
  std::string arguments;
  std::string named;
  for (const Option& option : options) {
    const std::optional<std::string> text = option.print(request);
    if (!text || text == option.default_text) continue;
    if (option.is_repeated) {
      for (const std::string_view word : split(*text, '\0')) arguments += ' ' + shell_word(word);
    } else if (!option.name.starts_with('-')) {
      arguments += ' ' + shell_word((text->starts_with('-') ? "./" : "") + *text);
    } else if (option.names_a_file) {
      named += ' ' + option.name + " <(echo " + shell_word(*text) + ')';
    } else {
      named += ' ' + option.name;
      if (!option.placeholder.empty())
        named += (text->starts_with('-') ? '=' : ' ') + shell_word(*text);
    }
  }
  return "teravox " + command + arguments + named +
         (usual_output.empty() ? "" : " -o " + usual_output);
}

}  // namespace teravox
