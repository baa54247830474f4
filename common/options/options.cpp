#include "common/options/options.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "common/base/text.hpp"
#include "common/options/usage.hpp"

namespace teravox {
namespace {

constexpr std::string_view example_heading = "Example:\n  ";

CommandUsage usage_of(const CLI::App& app) {
  CommandUsage usage{
      app.get_name(), app.get_description(), app.get_footer().substr(example_heading.size()), {}};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) continue;
    OptionUsage one{{},
                    option->get_items_expected_max() > 0 ? option->get_type_name() : "",
                    option->get_group(),
                    option->get_description()};
    for (const std::string& name : option->get_snames()) one.names.push_back('-' + name);
    for (const std::string& name : option->get_lnames()) one.names.push_back("--" + name);
    usage.options.push_back(std::move(one));
  }
  return usage;
}

Usage usage_with_commands(const CLI::App& app) {
  Usage usage{usage_of(app), {}};
  for (const CLI::App* command : app.get_subcommands({}))
    usage.commands.push_back(usage_of(*command));
  return usage;
}

}  // namespace

void Options::flag(const std::string& name, const std::function<void()>& set,
                   const std::string& help) {
  app_->add_flag_callback(name, set, help)->group(heading_);
}

void Options::value(const std::string& name, const std::string& placeholder,
                    const std::string& help, const Reader& read) {
  const auto named_read = [name, read](const std::string& text) {
    try {
      read(text);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", split(name, ',').back(), error.what()), error.fault());
    }
  };
  CLI::Option* option = app_->add_option_function<std::string>(name, named_read, help);
  option->type_name(placeholder)->group(heading_)->required(!name.starts_with('-'));
}

void Options::repeated(const std::string& name, const std::string& placeholder,
                       const std::string& help, const Reader& read) {
  // CLI11's own lists would take a name in square brackets apart.
  CLI::Option* option =
      app_->add_option_function<std::string>(name, [](const std::string&) {}, help);
  option->type_name(placeholder)->group(heading_)->take_last();
  option->each(read);
  if (!name.starts_with('-')) option->expected(0, 4096)->allow_extra_args()->take_all();
}

void Options::word(const std::string& name, const std::vector<std::string>& words,
                   const std::string& help, const std::function<void(std::size_t)>& take) {
  value(name, choice_placeholder(words), help,
        [words, take](const std::string& text) { take(read_choice(text, words)); });
}

CommandLine::CommandLine(const std::string& program, const std::string& summary,
                         const std::string& example)
    : app_(std::make_unique<CLI::App>(summary, program)) {
  app_->footer(std::string(example_heading) + example);
  app_->set_version_flag("--version", program + " " TERAVOX_VERSION);
}

CommandLine::~CommandLine() = default;

Options CommandLine::options() { return Options(*app_); }

Options CommandLine::add_command(const std::string& name, const std::string& summary,
                                 const std::string& example) {
  app_->require_subcommand(1);
  return Options(*app_->add_subcommand(name, summary)
                      ->group("Commands")
                      ->footer(std::string(example_heading) + example));
}

std::optional<std::string> CommandLine::parse(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--write-manual") {
    write_manual(usage_with_commands(*app_), argv[2]);
    return std::nullopt;
  }
  const auto command = [this] {
    return app_->get_subcommands().empty() ? std::string() : app_->get_subcommands()[0]->get_name();
  };
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    std::string cause = error.what();
    if (command().empty() && app_->get_require_subcommand_min() > 0) {
      cause = argc > 1 ? fmt::format("'{}' is not a command", argv[1]) : "a command is needed";
    }
    throw usage_error(
        fmt::format("{}; see {} --help", cause, trimmed(app_->get_name() + ' ' + command())));
  }
  return command();
}

std::set<std::string> CommandLine::given() const {
  std::set<std::string> names;
  for (const CLI::Option* option : app_->parse_order()) names.insert(option->get_name());
  return names;
}

Reader store_text(std::string& target) {
  return [&target](const std::string& text) { target = text; };
}

std::string choice_placeholder(const std::vector<std::string>& words) {
  return CLI::detail::join(words, "|");
}

std::size_t read_choice(const std::string& text, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, upper_case(text), upper_case);
  if (found == words.end())
    throw usage_error(fmt::format("'{}' is not one of {}", text, choice_placeholder(words)));
  return static_cast<std::size_t>(found - words.begin());
}

double read_number(const std::string& text) {
  const auto number = parse_number(text);
  if (!number) throw usage_error(fmt::format("'{}' is not a finite number", text));
  return *number;
}

Index read_integer(const std::string& text, Index least, Index most) {
  const auto number = parse_integer(text);
  if (!number || *number < least || *number > most) {
    throw usage_error(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return *number;
}

std::vector<double> read_numbers(const std::string& text, std::size_t count) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ','))
    numbers.push_back(read_number(std::string(part)));
  if (count != 0 && numbers.size() != count) {
    throw usage_error(fmt::format("'{}' is not {} numbers with commas between them", text, count));
  }
  return numbers;
}

Index read_size(const std::string& text) {
  const auto bytes = parse_size(text);
  if (!bytes) throw usage_error(fmt::format("'{}' is not a size such as 500MB or 16GiB", text));
  return *bytes;
}

}  // namespace teravox
