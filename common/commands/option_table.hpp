// One table of options for each command, which both parses a request and prints it as a command.
#pragma once

#include <google/protobuf/message_lite.h>

#include <memory>
#include <set>

#include "common/commands/syntax.hpp"

namespace teravox {

struct Option {
  using Message = google::protobuf::MessageLite;

  std::string name;         ///< A name without dashes is an argument, which must be given.
  std::string placeholder;  ///< This is empty for a flag.
  std::string help;
  std::string heading;
  std::function<void(Message&, const std::string&)> parse;
  /// Returns nothing if the request does not use the option.
  std::function<std::optional<std::string>(const Message&)> print;
  /// This is how the default value prints. Such a value is left out of a printed command.
  std::optional<std::string> default_text = {};
  std::string needed_for = {};  ///< If this is set, the option must be given, and this says why.
  /// If this is set, it turns what was typed, such as a file's path, into the text for `parse`.
  std::function<std::string(const std::string&)> load = nullptr;
  bool names_a_file = false;  ///< If so, the text cannot be typed in the place of a path.
  /// Such an argument is given once or more. `print` puts a null character between its words.
  bool is_repeated = false;

  void always_printed() { default_text.reset(); }
  void needed(const std::string& why) {
    needed_for = why;
    always_printed();
  }
};

using GivenOptions = std::set<std::string>;

/// The part of a table that does not depend on the request's type.
struct OptionList {
  struct Rule {
    std::string option;
    std::string other;
    bool needs_other;  ///< If not, the two exclude each other.
    std::string message;
  };

  std::vector<Option> options;
  std::vector<Rule> rules;
  std::shared_ptr<Option::Message> defaults;
  std::string command = {};
  std::string usual_output = {};  ///< A printed command writes to this file, if it must write one.

  /// Adds the options to a command line, which then sets `request`. Both must outlive the parsing.
  void declare(Options& target, Option::Message& request, GivenOptions* given = nullptr) const;
  /// Throws a usage Error if a needed option is missing, or if the options do not go together.
  void check(const GivenOptions& given) const;
  /// Returns the command that makes this request, quoted for bash.
  [[nodiscard]] std::string line_for(const Option::Message& request) const;

  void needs(const std::vector<std::string>& names, const std::string& other,
             const std::string& message) {
    for (const std::string& name : names) rules.push_back({name, other, true, message});
  }
};

/// Gives access to a field of any message that has one of that name.
template <class Get, class IsSet, class Set>
struct MessageField {
  Get get;
  IsSet is_set;
  Set set;
};
template <class Get, class IsSet, class Set>
MessageField(Get, IsSet, Set) -> MessageField<Get, IsSet, Set>;

// The lite runtime of Protocol Buffers has no reflection, so a macro names the accessors.
#define TERAVOX_FIELD(name)                                                             \
  MessageField {                                                                        \
    [](const auto& from) -> decltype(auto) { return from.name(); },                     \
        [](const auto& from) {                                                          \
          if constexpr (requires { from.has_##name(); }) return from.has_##name();      \
          return true;                                                                  \
        },                                                                              \
        [](auto& to, const auto&... value) {                                            \
          if constexpr (sizeof...(value) == 0) {                                        \
            return to.mutable_##name();                                                 \
          } else if constexpr (requires { to.set_##name(value...); }) {                 \
            to.set_##name(value...);                                                    \
          } else if constexpr (requires { to.mutable_##name()->CopyFrom(value...); }) { \
            to.mutable_##name()->CopyFrom(value...);                                    \
          } else {                                                                      \
            to.mutable_##name()->Assign(value.begin()..., value.end()...);              \
          }                                                                             \
        }                                                                               \
  }

template <class Request>
class OptionTable : public OptionList {
 public:
  using Parse = std::function<void(Request&, const std::string&)>;
  using Print = std::function<std::optional<std::string>(const Request&)>;

  explicit OptionTable(std::string first_heading = "Options") : heading(std::move(first_heading)) {
    defaults = std::make_shared<Request>();
  }

  std::string heading;  ///< Options that are added next appear under this heading in the help.

  /// Returns what the command asks for when no option is given. Set it before adding options.
  Request& default_request() { return static_cast<Request&>(*defaults); }

  Option& add(std::string name, std::string placeholder, std::string help, const Parse& parse,
              const Print& print) {
    return options.emplace_back(Option{
        std::move(name), std::move(placeholder), std::move(help), heading,
        [parse](Option::Message& to, const std::string& text) {
          parse(static_cast<Request&>(to), text);
        },
        [print](const Option::Message& from) { return print(static_cast<const Request&>(from)); },
        print(default_request())});
  }

  /// Adds an option that is one field of the request.
  template <class Field, class Value>
  Option& add(std::string name, Field field, const Syntax<Value>& syntax, std::string help) {
    const auto print = [field, syntax](const Request& from) -> std::optional<std::string> {
      if (!field.is_set(from)) return std::nullopt;
      const auto& value = field.get(from);
      if constexpr (std::is_convertible_v<decltype(value), Value>) {
        return syntax.write(value);
      } else {
        return syntax.write({value.begin(), value.end()});
      }
    };
    return add(
        std::move(name), syntax.placeholder, std::move(help),
        [field, syntax](Request& to, const std::string& text) { field.set(to, syntax.read(text)); },
        print);
  }

  /// Adds the options of a message that is a field of the request.
  template <class Field>
  void include(Field field, const OptionList& inner) {
    for (Option option : inner.options) {
      option.parse = [field, parse = option.parse](Option::Message& to, const std::string& text) {
        parse(*field.set(static_cast<Request&>(to)), text);
      };
      option.print = [field, print = option.print](const Option::Message& from) {
        const auto& request = static_cast<const Request&>(from);
        return field.is_set(request) ? print(field.get(request)) : std::nullopt;
      };
      options.push_back(std::move(option));
    }
    rules.insert(rules.end(), inner.rules.begin(), inner.rules.end());
  }
};

/// Returns the table of every command that makes a request.
const std::vector<OptionList>& option_tables();
const OptionList& option_table_for(const Option::Message& request);

/// Returns the teravox command that makes the same request, without --server.
inline std::string command_line(const Option::Message& request) {
  return option_table_for(request).line_for(request);
}

/// Define one at namespace scope for each command.
class OptionsRegistration {
 public:
  template <class Request>
  OptionsRegistration(const char* command, void (*add_options)(OptionTable<Request>&),
                      const char* usual_output = "") noexcept {
    add([=] {
      OptionTable<Request> table;
      table.command = command;
      table.usual_output = usual_output;
      add_options(table);
      return OptionList(table);
    });
  }

 private:
  static void add(std::function<OptionList()> make);
};

}  // namespace teravox
