// Memory limits, threads and the text that people type.

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>

#include "common/astro/header_cards.hpp"
#include "common/astro/units.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/cards.hpp"
#include "common/host/memory.hpp"
#include "common/host/scratch_folder.hpp"
#include "common/host/thread_pool.hpp"
#include "common/protocol/service_url.hpp"

namespace teravox {
namespace {

class AvailableMemory : public testing::Test {
 protected:
  void SetUp() override { put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"); }

  void put(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = root.path() + '/' + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  ScratchFolder root;
};

TEST_F(AvailableMemory, IsTheKernelsEstimateWithoutALimit) {
  put("proc/self/cgroup", "0::/user\n");
  put("sys/fs/cgroup/user/memory.max", "max\n");
  EXPECT_EQ(available_memory(root.path()), 8000 * 1024);
}

TEST_F(AvailableMemory, KeepsToAnAncestorsLimitAndCountsCacheAsFree) {
  put("proc/self/cgroup", "0::/job/step\n");
  put("sys/fs/cgroup/job/step/memory.max", "max\n");
  put("sys/fs/cgroup/job/memory.max", "5000\n");
  put("sys/fs/cgroup/job/memory.current", "4000\n");
  put("sys/fs/cgroup/job/memory.stat", "anon 3000\ninactive_file 700\nactive_file 300\n");
  EXPECT_EQ(available_memory(root.path()), 2000);
}

TEST_F(AvailableMemory, ReadsVersionOneInAContainer) {
  put("proc/self/cgroup", "5:cpu:/x\n4:blkio,memory:/docker/abc\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(available_memory(root.path()), 5000);
}

using PciBus = AvailableMemory;

TEST_F(PciBus, ShowsACardOnlyIfItIsAGpuOfNvidias) {
  const auto plug_in = [this](const std::string& slot, const char* vendor, const char* kind) {
    put("sys/bus/pci/devices/" + slot + "/vendor", vendor);
    put("sys/bus/pci/devices/" + slot + "/class", kind);
  };
  EXPECT_FALSE(has_nvidia_card(root.path()));
  plug_in("0000:00:02.0", "0x8086\n", "0x030000\n");
  plug_in("0000:01:00.1", "0x10de\n", "0x040300\n");
  EXPECT_FALSE(has_nvidia_card(root.path()));
  plug_in("0000:41:00.0", "0x10de\n", "0x030200\n");
  EXPECT_TRUE(has_nvidia_card(root.path()));
}

TEST(ThreadPool, DoesEachTaskOnceAndPassesOnAFailure) {
  ThreadPool pool(2);
  std::atomic<Index> sum = 0;
  pool.for_each(1000, [&](Index index, int /*worker*/) { sum += index; });
  EXPECT_EQ(sum, 999 * 500);
  const auto fail = [](Index index, int /*worker*/) {
    if (index == 77) throw Error("no");
  };
  EXPECT_THROW(pool.for_each(1000, fail), Error);
}

TEST(ThreadPool, PassesOnTheFailureOfTheLowestIndex) {
  ThreadPool pool(2);
  const auto fail = [](Index index, int /*worker*/) {
    if (index > 0) throw std::logic_error("sooner");
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    throw Error("later");
  };
  EXPECT_THROW(pool.for_each(10, fail), Error);
}

TEST(Text, APowerInBracketsIsNotAFactor) {
  for (const char* text : {"kHz(0.5)", "kHz(1/2)", "kHz**0.5"}) {
    const Unit unit = parse_unit(text).value_or(Unit{});
    EXPECT_EQ(unit.name, "kHz(0.5)") << text;
    EXPECT_DOUBLE_EQ(unit.scale, std::sqrt(1000.0)) << text;
  }
  EXPECT_TRUE(parse_unit("km s(-14.2)"));
  EXPECT_TRUE(parse_unit("K(Tmb)"));
  EXPECT_FALSE(parse_unit("Hz(1/0)"));
}

TEST(Text, Sizes) {
  EXPECT_EQ(parse_size("1.5GB"), 1'500'000'000);
  EXPECT_EQ(parse_size("2 kib"), 2048);
  EXPECT_EQ(parse_size("GB"), std::nullopt);
  EXPECT_EQ(parse_size("-1M"), std::nullopt);
  EXPECT_EQ(size_text(999.7e6), "1 GB");
}

TEST(HeaderCards, ReadsBackWhatItWrites) {
  HeaderCards header;
  header.set_text("OBJECT", "Barnard's / loop");
  header.set_number("TINY", 1e-300, "a comment");
  header.set_integer("BLANK", -9223372036854775807);
  header.set_number("TINY", 0.1 + 0.2);
  const HeaderCards read(header.bytes());
  EXPECT_EQ(read.cards().size(), 3);
  EXPECT_EQ(read.text("OBJECT"), "Barnard's / loop");
  EXPECT_EQ(read.number("TINY"), 0.1 + 0.2);
  EXPECT_EQ(read.integer("BLANK"), -9223372036854775807);
  EXPECT_EQ(HeaderCards("BSCALE  = +1.5D-3 / Fortran").number("BSCALE"), 1.5e-3);
}

TEST(ServiceUrl, Parses) {
  const std::string text = "teravox://[::1]:7000/?token=abc";
  EXPECT_EQ(ServiceUrl::parse(text + "&later=1\r\n").value().text(), text);
  EXPECT_FALSE(ServiceUrl::parse("teravox://host/?token=a:1"));
  EXPECT_FALSE(ServiceUrl::parse("teravox://host:70000"));
}

}  // namespace
}  // namespace teravox
