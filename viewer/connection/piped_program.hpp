// Starts other programs, and feeds them through their standard input.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.hpp"
#include "common/host/descriptor.hpp"

namespace teravox {

/// Starts a program without a shell. Each pair is a descriptor and its number in the new process.
/// Returns nothing if the program cannot be started, and errno then says why.
std::optional<pid_t> spawn_program(std::vector<std::string> words,
                                   const std::vector<std::pair<int, int>>& descriptors);

/// These return false if the other end of the socket has closed.
bool send_all(int socket, std::string_view bytes);
bool send_with_length(int socket, std::string_view bytes);
bool receive_with_length(int socket, std::string& bytes);

/// A program whose standard input is a socket, so that it can answer there too.
class PipedProgram {
 public:
  /// `purpose` starts every message of failure, and `remedy` ends the one for a missing program.
  PipedProgram(const std::vector<std::string>& words, std::string purpose,
               const std::string& remedy, const Descriptor* output = nullptr);
  PipedProgram(const PipedProgram&) = delete;
  PipedProgram& operator=(const PipedProgram&) = delete;
  /// Ends the program if it still runs.
  ~PipedProgram();

  void send(std::string_view bytes);
  /// Sends a message and returns the answer. Each has its length before it.
  std::string ask(std::string_view message);
  /// Ends the input, and throws unless the program then succeeds.
  void finish();

 private:
  int wait();
  /// Throws what the program said first, or else how it ended.
  [[noreturn]] void fail(int status) const;

  std::string name_;
  std::string purpose_;
  Descriptor socket_;
  Descriptor messages_;
  pid_t process_ = 0;
};

}  // namespace teravox
