// The order in which a device takes its tasks.

#include "gpu_client/runtime/device_thread.hpp"

#include <gtest/gtest.h>

#include <latch>

namespace teravox {
namespace {

class Turns : public testing::Test {
 protected:
  /// Holds the device until run().
  Turns() {
    device_.post(Priority::bulk, 99, [this] { start_.wait(); });
  }

  /// A task that writes its letter once for each chunk.
  void post(Priority priority, UserId user, char letter, int chunks) {
    ++open_;
    device_.post(priority, user, [=, this] {
      for (int chunk = 0; chunk < chunks; ++chunk) {
        if (chunk > 0) device_.give_way();
        order_ += letter;
        if (on_chunk) on_chunk();
      }
      --open_;
      open_.notify_all();
    });
  }

  std::string run() {
    start_.count_down();
    for (int open = open_; open > 0; open = open_) open_.wait(open);
    return order_;
  }

  std::function<void()> on_chunk;

 private:
  std::latch start_{1};
  std::atomic<int> open_ = 0;
  std::string order_;
  DeviceThread device_;
};

TEST_F(Turns, AShortJobDoesNotWaitForALongOne) {
  post(Priority::bulk, 1, 'a', 6);
  post(Priority::bulk, 2, 'b', 2);
  EXPECT_EQ(run(), "ababaaaa");
}

TEST_F(Turns, ManyRequestsGetAUserNoMoreThanOne) {
  for (const char letter : {'a', 'b', 'c'}) post(Priority::bulk, 1, letter, 2);
  post(Priority::bulk, 2, 'X', 4);
  EXPECT_EQ(run(), "aXbXcXaXbc");
}

TEST_F(Turns, FramesGoFirstButAStreamOfThemStarvesNobody) {
  int frames = 0;
  on_chunk = [&] {
    if (++frames <= 3) post(Priority::interactive, 2, 'f', 1);
  };
  post(Priority::bulk, 1, 'a', 3);
  post(Priority::interactive, 2, 'f', 1);
  EXPECT_EQ(run(), "faffafa");
}

}  // namespace
}  // namespace teravox
