// Offers the commands' option tables to callers in other languages.

#include <fmt/ranges.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/commands/option_table.hpp"
#include "common/protocol/operations/commands.pb.h"
#include "server/operation.hpp"

namespace teravox {
namespace {

constexpr int most_given_options = 256;

/// "rest_freq" for --rest-freq.
std::string keyword_of(const Option& option) {
  std::string keyword = option.name.substr(option.name.find_first_not_of('-'));
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

wire::CommandsReply list_commands(Job& /*job*/, const wire::CommandsRequest& /*request*/) {
  wire::CommandsReply reply;
  for (const OptionList& table : option_tables()) {
    wire::CommandsReply::Command& command = *reply.add_commands();
    command.set_name(table.command);
    for (const Option& option : table.options) {
      wire::CommandsReply::Option& row = *command.add_options();
      row.set_name(keyword_of(option));
      row.set_placeholder(option.placeholder);
      row.set_help(option.help);
      row.set_is_argument(!option.name.starts_with('-'));
      row.set_takes_content(option.load != nullptr);
    }
  }
  return reply;
}

const OptionList& table_of(const std::string& command) {
  const auto table = std::ranges::find(option_tables(), command, &OptionList::command);
  if (table == option_tables().end())
    throw usage_error(
        fmt::format("no request belongs to the command '{}'", printable(command.substr(0, 40))));
  return *table;
}

void refuse_unknown_options(const OptionList& table, const wire::ParseRequest& request) {
  if (request.options_size() > most_given_options)
    throw usage_error(fmt::format("a command may have {} options at the most", most_given_options));
  std::vector<std::string> known(table.options.size());
  std::ranges::transform(table.options, known.begin(), keyword_of);
  for (const auto& given : request.options()) {
    if (std::ranges::count(known, given.name()) == 0)
      throw usage_error(fmt::format("{} has no option '{}'; it has {}", table.command,
                                    printable(given.name().substr(0, 40)), fmt::join(known, ", ")));
  }
}

/// This never calls Option::load, which would read a file outside the roots.
wire::ParseReply parse_options(Job& /*job*/, const wire::ParseRequest& request) {
  const OptionList& table = table_of(request.command());
  refuse_unknown_options(table, request);
  const std::unique_ptr<Option::Message> parsed(table.defaults->New());
  parsed->CheckTypeAndMergeFrom(*table.defaults);
  GivenOptions seen;
  for (const Option& option : table.options) {
    const std::string keyword = keyword_of(option);
    for (const auto& given : request.options()) {
      if (given.name() != keyword) continue;
      if (!seen.insert(option.name).second && !option.is_repeated)
        throw field_error(keyword, " is given twice", Fault::usage);
      try {
        option.parse(*parsed, given.value());
      } catch (const Error& error) {
        throw field_error(keyword, std::string(": ") + error.what(), Fault::usage);
      }
    }
  }
  table.check(seen);
  wire::ParseReply reply;
  reply.set_type(std::string(parsed->GetTypeName()));
  reply.set_body(parsed->SerializeAsString());
  return reply;
}

const OperationRegistration commands_operation(list_commands, Purpose::watching);
const OperationRegistration parse_operation(parse_options, Purpose::watching);

}  // namespace
}  // namespace teravox
