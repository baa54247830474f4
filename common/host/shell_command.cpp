#include "common/host/shell_command.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "common/base/error.hpp"
#include "common/base/stopwatch.hpp"

namespace teravox {
namespace {

/// Other threads may have held locks at the fork, so this makes only system calls.
[[noreturn]] void become_shell(const char* command, long most_descriptors) {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGUSR1);
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGPIPE, SIGXFSZ})
    static_cast<void>(std::signal(number, SIG_DFL));
  ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  // It must not hold the server's sockets open. Linux before 5.9 lacks close_range.
  constexpr long close_range_call = 436;
  if (::syscall(close_range_call, 3, ~0U, 0) != 0) {
    for (int descriptor = 3; descriptor < most_descriptors; ++descriptor) ::close(descriptor);
  }
  // The kernel tells only this process of its parent's death, so an outer shell tells the group.
  ::execl("/bin/sh", "sh", "-c", R"(trap 'kill 0' USR1; /bin/sh -c "$1" & wait $!)", "sh", command,
          nullptr);
  ::_exit(127);
}

pid_t start_shell(const std::string& command) {
  const long most_descriptors = ::sysconf(_SC_OPEN_MAX);
  const pid_t shell = ::fork();
  if (shell == 0) become_shell(command.c_str(), most_descriptors);
  if (shell < 0) throw Error("cannot start a shell: " + errno_text());
  ::setpgid(shell, shell);
  return shell;
}

}  // namespace

ShellCommand::ShellCommand(const std::string& command) : shell_(start_shell(command)) {}

/// The shell is reaped last, so that until then no other group can have its number.
ShellCommand::~ShellCommand() {
  ::killpg(shell_, SIGTERM);
  ::killpg(shell_, SIGCONT);
  for (const Stopwatch waiting; waiting.seconds() < 5 && has_running_processes();)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  ::killpg(shell_, SIGKILL);
  ::waitpid(shell_, nullptr, 0);
}

std::optional<int> ShellCommand::status() const {
  siginfo_t ending{};
  if (::waitid(P_PID, static_cast<id_t>(shell_), &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
      ending.si_pid == 0)
    return std::nullopt;
  return ending.si_status + (ending.si_code == CLD_EXITED ? 0 : 128);
}

/// A signal of 0 would also count processes that have ended, as the shell may have.
bool ShellCommand::has_running_processes() const {
  std::error_code error;
  for (std::filesystem::directory_iterator next("/proc", error), end; !error && next != end;
       next.increment(error)) {
    std::string line;
    std::getline(std::ifstream(next->path() / "stat"), line);
    char state = 0;
    pid_t parent = 0;
    pid_t group = 0;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent >> group;
    if (group == shell_ && state != 'Z') return true;
  }
  return false;
}

}  // namespace teravox
