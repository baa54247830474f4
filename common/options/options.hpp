// Declares and parses command-line options. CLI11 does the work, behind this header because it
// takes ten seconds to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/error.hpp"
#include "common/base/host_device.hpp"

namespace CLI {
class App;
}

namespace teravox {

/// Receives an option's text. If it throws an Error, the option's name is put before the message.
using Reader = std::function<void(const std::string& text)>;

class Options {
 public:
  explicit Options(CLI::App& app) : app_(&app) {}

  /// Options declared from now on are listed under this heading.
  void heading(const std::string& title) { heading_ = title; }

  void flag(const std::string& name, const std::function<void()>& set, const std::string& help);
  void flag(const std::string& name, bool& target, const std::string& help) {
    flag(name, [&target] { target = true; }, help);
  }
  /// A name without dashes is an argument that must be given.
  void value(const std::string& name, const std::string& placeholder, const std::string& help,
             const Reader& read);
  /// Declares an option that may be given any number of times.
  void repeated(const std::string& name, const std::string& placeholder, const std::string& help,
                const Reader& read);
  void repeated(const std::string& name, const std::string& placeholder, const std::string& help,
                std::vector<std::string>& target) {
    repeated(name, placeholder, help,
             [&target](const std::string& text) { target.push_back(text); });
  }

  template <class T>
  using Choices = std::vector<std::pair<std::string, T>>;

  template <class T>
  void choice(const std::string& name, const Choices<T>& choices, const std::string& help,
              const std::function<void(T)>& take) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& one : choices) words.push_back(one.first);
    word(name, words, help, [choices, take](std::size_t index) { take(choices[index].second); });
  }

 private:
  void word(const std::string& name, const std::vector<std::string>& words, const std::string& help,
            const std::function<void(std::size_t)>& take);

  CLI::App* app_;
  std::string heading_ = "Options";
};

class CommandLine {
 public:
  CommandLine(const std::string& program, const std::string& summary, const std::string& example);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  Options options();
  Options add_command(const std::string& name, const std::string& summary,
                      const std::string& example);

  /// Returns the chosen command ("" if the program has none), or nothing if help or the version was
  /// printed. Bad options throw a usage Error. The build passes `--write-manual FOLDER` to this.
  std::optional<std::string> parse(int argc, char** argv);
  /// Returns the names of the program's own options that were given.
  [[nodiscard]] std::set<std::string> given() const;

 private:
  std::unique_ptr<CLI::App> app_;
};

inline Error usage_error(const std::string& message) { return Error(message, Fault::usage); }

Reader store_text(std::string& target);
std::string choice_placeholder(const std::vector<std::string>& words);

/// These throw a usage Error that says what was expected.
std::size_t read_choice(const std::string& text, const std::vector<std::string>& words);
double read_number(const std::string& text);
Index read_integer(const std::string& text, Index least, Index most);
/// Reads `count` numbers separated by commas. A count of 0 allows any number of them.
std::vector<double> read_numbers(const std::string& text, std::size_t count);
Index read_size(const std::string& text);

}  // namespace teravox
