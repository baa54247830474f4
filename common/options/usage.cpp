#include "common/options/usage.hpp"

#include <filesystem>
#include <fstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {

std::vector<std::string> OptionUsage::choices() const {
  // Capitals stand for a value, as in N|NAME.
  if (placeholder.find('|') == std::string::npos || placeholder != lower_case(placeholder))
    return {};
  const auto words = split(placeholder, '|');
  return {words.begin(), words.end()};
}

bool OptionUsage::takes_path() const {
  return names.empty() || placeholder.find("FILE") != std::string::npos ||
         is_among(placeholder, {"FOLDER", "CUBE"});
}

void write_manual(const Usage& usage, const std::string& folder) {
  const auto write = [&](const std::string& name, const std::string& text) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream file(path);
    if (!(file << text << std::flush))
      throw Error(path.string() + ": cannot write: " + errno_text());
  };
  const std::string& program = usage.program.name;
  write("man/man1/" + program + ".1", man_page(usage));
  for (const CommandUsage& command : usage.commands)
    write("man/man1/" + program + '-' + command.name + ".1", man_page(usage, &command));
  write("bash-completion/completions/" + program, bash_completion(usage));
  write("zsh/vendor-completions/_" + program, zsh_completion(usage));
  write("fish/vendor_completions.d/" + program + ".fish", fish_completion(usage));
}

}  // namespace teravox
