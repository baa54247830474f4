// The messages between a server and a team, as they cross the join port. Both are of one build.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/transport/transport.hpp"

namespace teravox {

/// A long message is cut into frames of this much, so that its arrival never looks like silence.
inline constexpr std::size_t team_frame_bytes = std::size_t{1} << 20U;

/// Returns a message's frames, each with its length prefix. `rank` is the client's, whichever way
/// the message goes.
std::vector<std::string> team_frames(int rank, const Message& message);

class TeamFrameReader {
 public:
  /// Takes a frame without its prefix. After a message's last frame it returns that message, whose
  /// `source` is the client's rank. Throws if the frames do not fit together.
  std::optional<Message> take(std::string_view frame);

 private:
  Bytes body_;
};

}  // namespace teravox
