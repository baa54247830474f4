// Completion scripts for bash, zsh and fish.

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "common/base/text.hpp"
#include "common/options/usage.hpp"

namespace teravox {

namespace {

std::string function_for(const Usage& usage) {
  std::string name = '_' + usage.program.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string joined(const std::vector<std::string>& words, const char* separator = " ") {
  return fmt::format("{}", fmt::join(words, separator));
}

/// Sets `words` to what may come next. Where it is left empty, bash offers files.
std::string bash_cases(const CommandUsage& command) {
  std::string cases = "      case $previous in\n";
  std::vector<std::string> names;
  for (const OptionUsage& option : command.options) {
    names.insert(names.end(), option.names.begin(), option.names.end());
    if (option.names.empty() || option.placeholder.empty()) continue;
    cases += fmt::format("        {}) {} ;;\n", joined(option.names, "|"),
                         option.takes_path() ? "return"
                                             : "compopt +o default 2>/dev/null; words='" +
                                                   joined(option.choices()) + '\'');
  }
  return cases +
         fmt::format("        *) [[ $word != -* ]] || words='{}' ;;\n      esac\n", joined(names));
}

std::string zsh_help(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("[]:\\`$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string zsh_arguments(const CommandUsage& command) {
  std::string line = "_arguments";
  for (const OptionUsage& option : command.options) {
    std::string action = option.takes_path() ? "_files" : " ";
    if (!option.choices().empty()) action = '(' + joined(option.choices()) + ')';
    const std::string value =
        option.placeholder.empty() ? "" : ':' + zsh_help(option.placeholder) + ':' + action;
    for (const std::string& name : option.names) {
      line +=
          " \\\n    " + shell_word(fmt::format("{}{}[{}]{}", name,
                                               name.starts_with("--") && !value.empty() ? "=" : "",
                                               zsh_help(option.help), value));
    }
  }
  return line + " \\\n    '*:file:_files'";
}

std::string fish_options(const std::string& start, const CommandUsage& command) {
  std::string lines;
  for (const OptionUsage& option : command.options) {
    if (option.names.empty()) continue;
    lines += start;
    for (const std::string& name : option.names)
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!option.placeholder.empty()) lines += option.takes_path() ? " -r" : " -x";
    if (!option.choices().empty()) lines += " -a '" + joined(option.choices()) + '\'';
    lines += " -d " + shell_word(option.help) + '\n';
  }
  return lines;
}

}  // namespace

std::string bash_completion(const Usage& usage) {
  std::string cases;
  std::vector<std::string> commands{"--help", "--version"};
  for (const CommandUsage& command : usage.commands) {
    commands.push_back(command.name);
    cases += fmt::format("    *:{})\n{}      ;;\n", command.name, bash_cases(command));
  }
  cases = usage.commands.empty() ? "    *)\n" + bash_cases(usage.program) + "      ;;\n"
                                 : "    1:*) words='" + joined(commands) + "' ;;\n" + cases;
  return fmt::format(R"script({0}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  case $COMP_CWORD:${{COMP_WORDS[1]}} in
{1}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F {0} {2}
)script",
                     function_for(usage), cases, usage.program.name);
}

std::string zsh_completion(const Usage& usage) {
  std::string script = "#compdef " + usage.program.name + '\n';
  if (usage.commands.empty()) return script + zsh_arguments(usage.program) + '\n';
  script += "local -a commands=(\n";
  for (const CommandUsage& command : usage.commands)
    script += "  " + shell_word(command.name + ':' + command.summary) + '\n';
  script +=
      ")\nif ((CURRENT == 2)); then\n  _describe command commands\n  return\nfi\n"
      "shift words\n((CURRENT--))\ncase $words[1] in\n";
  for (const CommandUsage& command : usage.commands)
    script += fmt::format("  {}) {} ;;\n", command.name, zsh_arguments(command));
  return script + "esac\n";
}

std::string fish_completion(const Usage& usage) {
  const std::string start = "complete -c " + usage.program.name;
  std::string script = usage.commands.empty() ? fish_options(start, usage.program) : "";
  for (const CommandUsage& command : usage.commands) {
    script += fmt::format("{} -n __fish_use_subcommand -f -a {} -d {}\n", start, command.name,
                          shell_word(command.summary));
    script += fish_options(
        fmt::format("{} -n '__fish_seen_subcommand_from {}'", start, command.name), command);
  }
  return script;
}

}  // namespace teravox
