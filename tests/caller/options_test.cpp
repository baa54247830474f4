// Every command's option table, read from words and printed as words again.

#include <gmock/gmock.h>

#include <array>
#include <cstdio>
#include <fstream>

#include "common/base/text.hpp"
#include "common/host/scratch_folder.hpp"
#include "common/protocol/operations/moment.pb.h"
#include "tests/caller/parsed_request.hpp"

namespace teravox {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Each option is tried with all of these that it can read, and with its own choices.
const std::vector<std::string> sample_values{"7",
                                             "-2.5e-7",
                                             "0",
                                             "3,4",
                                             "-1.5,2e30",
                                             "5,6,7",
                                             "640x480",
                                             "30arcsec",
                                             "-1200km/s",
                                             "1.41GHz",
                                             "656.3nm",
                                             "12:30:00.123,-00:30:07.5",
                                             "12h30m,-5d30m,21cm",
                                             "187.5deg,-0.5deg,40arcsec",
                                             "1:9,:,100:",
                                             ":,:7,1200km/s~1300km/s",
                                             "0.5~3,:,~1.4GHz",
                                             "it's a $(name); with \"marks\"",
                                             "icrs; circle(187.5,-0.5,30\")\n-box 1 2 3' 4'",
                                             "a=b c.fits",
                                             "3:9,1.4GHz~",
                                             "@soft"};

/// A real shell takes the line apart, so the quoting is tested too. A file that it makes is copied.
std::vector<std::string> words_in(const std::string& line, const ScratchFolder& folder) {
  std::ofstream(folder.path() + "/line.sh")
      << "teravox() { for word; do case $word in /dev/fd/*) cat $word > " << folder.path()
      << "/given; word=" << folder.path() << R"(/given;; esac; printf '%s\0' "$word"; done; })"
      << '\n'
      << line << '\n';
  // NOLINTNEXTLINE(cert-env33-c): the shell is what is being asked.
  FILE* const shell = ::popen(("bash " + folder.path() + "/line.sh").c_str(), "r");
  std::array<char, 8192> bytes{};
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), shell);
  ::pclose(shell);
  const auto words = split({bytes.data(), count}, '\0');
  return {words.begin() + 1, words.end() - 1};
}

std::vector<std::string> values_for(const Option& option, const ScratchFolder& folder) {
  if (option.placeholder.empty()) return {""};
  if (option.names_a_file) {
    std::ofstream(folder.path() + "/tf.json")
        << R"({"points": [{"value": -0.1, "color": [1, 0.3, 0], "opacity": 0.7}]})";
    return {folder.path() + "/tf.json"};
  }
  std::vector<std::string> values = sample_values;
  for (const std::string_view word : split(option.placeholder, '|')) values.emplace_back(word);
  return values;
}

/// Returns the words that give an option this value, and give whatever else must go with it.
std::vector<std::string> words_with(const OptionList& table, const Option& option,
                                    const std::string& value, const ScratchFolder& folder) {
  std::vector<std::string> words;
  for (const Option& other : table.options) {
    const bool is_argument = !other.name.starts_with('-');
    const bool is_needed =
        !other.needed_for.empty() || std::ranges::any_of(table.rules, [&](const auto& rule) {
          return rule.needs_other && rule.other == other.name &&
                 (rule.option == option.name ||
                  (option.name == "--samples" && is_among(rule.option, {"--from", "--to"})));
        });
    if (&other != &option && !is_argument && !is_needed) continue;
    const auto reads = [&](const std::string& text) {
      try {
        other.parse(*std::unique_ptr<Option::Message>(table.defaults->New()),
                    other.load ? other.load(text) : text);
        return true;
      } catch (const Error&) {
        return false;
      }
    };
    const std::vector<std::string> values = values_for(other, folder);
    const std::string own = &other == &option ? value : *std::ranges::find_if(values, reads);
    if (!reads(own) || (is_argument && own.starts_with('-'))) return {};
    words.push_back(is_argument ? own : other.name + (other.placeholder.empty() ? "" : '=' + own));
  }
  return words;
}

TEST(OptionTables, PrintWhatTheyRead) {
  const ScratchFolder folder;
  ASSERT_GE(option_tables().size(), 20);
  std::set<std::string> tried;
  for (const OptionList& table : option_tables()) {
    for (const Option& option : table.options) {
      std::set<std::string> lines;
      for (const std::string& value : values_for(option, folder)) {
        const std::vector<std::string> words = words_with(table, option, value, folder);
        if (words.empty()) continue;
        const auto request = parsed_request(table, words);
        const std::string line = command_line(*request);
        // A value that is the default is left out, and leaves at most an empty message behind.
        if (option.print(*request) == option.default_text) continue;
        lines.insert(line);
        // A shared option needs each value only once.
        if (!tried.insert(option.name + option.help + value).second && lines.size() > 1) continue;
        EXPECT_EQ(parsed_request(table, words_in(line, folder))->SerializeAsString(),
                  request->SerializeAsString())
            << line;
      }
      EXPECT_FALSE(lines.empty()) << table.command << ' ' << option.name << " needs a sample value";
    }
  }
}

TEST(OptionTables, PrintTheCommandThatAPersonWouldType) {
  wire::MomentRequest request;
  request.mutable_cube()->set_path("-odd name.fits");
  request.mutable_cube()->set_mask("@found");
  request.mutable_clip()->set_threshold(-1);
  EXPECT_EQ(
      command_line(request),
      "teravox moment './-odd name.fits' --order 0 --sigma-clip=-1 --mask @found -o moment.fits");
}

TEST(OptionTables, RefuseOptionsThatDoNotGoTogether) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"moment c --cell 3,3,3", "for --sigma-clip"},
           {"moment c --above 1 --sigma-clip 3", "not both"},
           {"spectrum c --at 1,2 --circle 1,2,3", "only one of"},
           {"spectrum c --from 1,2,3", "both --from and --to"},
           {"spectrum c --at 1,2 --azimuth 3", "for --pick"},
           {"pv c --center 1,2 --length 5", "together"},
           {"pv c --from 1,2 --to 3,4 --region line(1,2,3,4)", "only one of"},
           {"slice c", "--index is needed"},
           {"xmatch a b --radius 1deg --velocity-b v", "for --velocity-tolerance"},
           {"histogram c --bins 0", "--bins: '0' is not"}}) {
    const auto words = split(line, ' ');
    const OptionList& table = *std::ranges::find(option_tables(), words[0], &OptionList::command);
    EXPECT_THAT(([&] { parsed_request(table, {words.begin() + 1, words.end()}); }),
                ThrowsMessage<Error>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace teravox
