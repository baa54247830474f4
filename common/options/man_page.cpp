#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "common/base/text.hpp"
#include "common/options/usage.hpp"

namespace teravox {

namespace {

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '~':
        escaped += "\\(ti";
        break;
      case '\n':
        escaped += "\n\\&";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string options_by_heading(const CommandUsage& command) {
  std::vector<std::string> headings;
  for (const OptionUsage& option : command.options) {
    if (std::ranges::count(headings, option.heading) == 0) headings.push_back(option.heading);
  }
  std::string page = ".SH OPTIONS\n";
  for (const std::string& heading : headings) {
    if (heading != "Options") page += ".SS " + roff(heading) + '\n';
    for (const OptionUsage& option : command.options) {
      if (option.heading != heading) continue;
      page +=
          fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n",
                      roff(fmt::format("{}", fmt::join(option.names, ", "))),
                      option.names.empty() ? "" : " ", roff(option.placeholder), roff(option.help));
    }
  }
  return page;
}

constexpr const char* exit_statuses = R"(.SH EXIT STATUS
0 done; 1 input or request refused; 2 wrong usage; 3 service unreachable, denied or lost.
)";

}  // namespace

std::string man_page(const Usage& usage, const CommandUsage* command) {
  const CommandUsage& subject = command == nullptr ? usage.program : *command;
  const auto named = [&](char separator) {
    return roff(usage.program.name + (command == nullptr ? "" : separator + command->name));
  };
  std::string page = fmt::format(
      ".TH {} 1 \"\" \"Teravox {}\" \"Teravox manual\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n.SH "
      "SYNOPSIS\n.B {}\n",
      upper_case(named('-')), TERAVOX_VERSION, named('-'), roff(subject.summary), named(' '));
  const bool lists_commands = command == nullptr && !usage.commands.empty();
  page += lists_commands ? "\\fICOMMAND\\fR [\\fIOPTION\\fR...]" : "[\\fIOPTION\\fR...]";
  for (const OptionUsage& option : subject.options) {
    if (option.names.empty()) page += " \\fI" + roff(option.placeholder) + "\\fR";
  }
  page += lists_commands ? "\n.SH COMMANDS\n" : "\n";
  for (const CommandUsage& one : lists_commands ? usage.commands : std::vector<CommandUsage>())
    page +=
        fmt::format(".TP\n.BR {}\\-{} (1)\n{}\n", named('-'), roff(one.name), roff(one.summary));
  return page + options_by_heading(subject) + ".SH EXAMPLE\n" + roff(subject.example) + '\n' +
         exit_statuses +
         ".SH SEE ALSO\n.BR teravox (1),\n.BR teravox\\-server (1),\n.BR teravox\\-viewer (1)\n"
         ".PP\nThe whole manual is installed in\n.IR share/doc/teravox .\n";
}

}  // namespace teravox
