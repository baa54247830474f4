// A result whose request is run again must reach the caller once, or not at all.

#include "server/network/part_outbox.hpp"

#include <gtest/gtest.h>

#include "common/base/error.hpp"

namespace teravox {
namespace {

struct Outbox : testing::Test {
  std::string sent;
  PartOutbox parts{[this](const std::string& part) { sent += part.front(); }};
  std::string large = std::string(PartOutbox::most_held_bytes + 1, 'L');
};

TEST_F(Outbox, HoldsASmallResultUntilItIsWhole) {
  parts.add("a");
  parts.start_again();
  parts.add("b");
  EXPECT_EQ(sent, "");
  parts.finish();
  EXPECT_EQ(sent, "b");
}

TEST_F(Outbox, PassesOverWhatWasSent) {
  parts.add(large);
  parts.add("a");
  parts.start_again();
  for (const std::string& part : {large, std::string("a"), std::string("b")}) parts.add(part);
  parts.finish();
  EXPECT_EQ(sent, "Lab");
}

TEST_F(Outbox, NeverJoinsTwoResultsThatDiffer) {
  parts.add(large);
  parts.start_again();
  EXPECT_THROW(parts.finish(), Error);
  large.back() = 'M';
  EXPECT_THROW(parts.add(large), Error);
  EXPECT_EQ(sent, "L");
}

}  // namespace
}  // namespace teravox
