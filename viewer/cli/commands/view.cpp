// teravox view

#include <unistd.h>

#include "common/host/identity.hpp"

#include "viewer/cli/command.hpp"
#include "viewer/options/viewer_options.hpp"

namespace teravox {
namespace {

class View final : public Command {
 public:
  void declare(Options& options) override { options_.declare(options); }

  void run(const Invocation& invocation) override {
    options_.check();
    std::string program = program_beside("teravox-viewer");
    std::vector<char*> arguments{program.data()};
    arguments.insert(arguments.end(), invocation.arguments.begin(), invocation.arguments.end());
    arguments.push_back(nullptr);
    ::execvp(program.c_str(), arguments.data());
    throw Error("cannot start teravox-viewer: " + errno_text() +
                "; it is built where Qt 6 is installed");
  }

 private:
  ViewerOptions options_;
};

const CommandRegistration<View> view_command({5, "view", "Open the desktop viewer",
                                              "teravox view cube.fits"});

}  // namespace
}  // namespace teravox
